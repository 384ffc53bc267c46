from dataclasses import replace
from functools import cache

import spacy

from spacy_genbioel import Candidate, Link
from spacy_genbioel.corpora.document import Annotation
from spacy_genbioel.corpora.reading import InputOptions, read_documents


@cache
def blank():
    return spacy.blank("en")


def read(path, **options):
    """The documents, and the messages about what was skipped."""
    faults = []
    return list(read_documents(path, InputOptions(**options), faults.append)), list(map(str, faults))


def linked(note, *ids):
    """As the linker leaves it. The best candidate is not the one that is linked."""
    candidates = [Candidate("BEST", "Best", "best", 0.25), *(Candidate(one, "Name", "name", 0.5) for one in ids)]
    return replace(note, ids=ids, link=Link(tuple(candidates), ids))


def relinked(document):
    notes = [linked(note, f"NEW:{number}") for number, note in enumerate(document.annotations)]
    return replace(document, annotations=notes)


def with_found(document, word):
    """As an NER and the linker leave it."""
    start = document.text.rindex(word)
    return replace(document, annotations=[linked(Annotation(start, start + len(word), "Found"), "NEW:0")])


def mentions(document):
    return [(document.text_of(note), note.ids) for note in document.annotations]
