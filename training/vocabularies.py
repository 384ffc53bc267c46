"""The names that the default model learns from."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from spacy_genbioel.core.arrays import text_hash
from spacy_genbioel.kb import Concept, Vocabulary, load_vocabulary, read_concepts
from spacy_genbioel.kb.normalize import loosen, normalize

from .datasets import DOID
from .mesh import plain_mesh

LONGEST_NAME = 56  # characters; longer ones are systematic names, slow to train on and rare in text
HELD_OUT = 16  # one concept in so many is kept from the generator and the word vectors, for the ranker
HUMAN = "NCBITaxon:9606"


def _mesh(belongs: Callable[[bool, set[str]], bool]) -> Callable[[Path], Iterator[Concept]]:
    """Part of MeSH, by (is a descriptor, categories), with its own names: the borrowed ones are in other parts."""

    def concepts(data: Path) -> Iterator[Concept]:
        for concept in own_mesh():
            if belongs(concept.id.startswith("D"), set(concept.types)):
                yield concept

    return concepts


own_mesh = cache(plain_mesh)


def _file(name: str, keep: Callable[[Concept], bool] = bool, step: int = 1) -> Callable[[Path], Iterator[Concept]]:
    return lambda data: islice(filter(keep, read_concepts(data / name)), 0, None, step)


class Part(NamedTuple):
    title: str
    concepts: Callable[[Path], Iterable[Concept]]
    share: float  # of the generator's synonym examples


PARTS = (
    Part("MeSH diseases", _mesh(lambda is_descriptor, types: is_descriptor and "C" in types), 0.15),
    Part("MeSH rare diseases", _mesh(lambda is_descriptor, types: not is_descriptor and "C" in types), 0.04),
    Part("MeSH body and mind", _mesh(lambda is_descriptor, types: is_descriptor and bool(types & set("AEFG"))), 0.12),
    Part("MeSH chemicals", _mesh(lambda is_descriptor, types: is_descriptor and "D" in types), 0.08),
    Part("Disease Ontology", _file(DOID), 0.05),
    Part("MONDO", _file("ontologies/mondo.jsonl.xz"), 0.12),
    Part("ICD-10-CM", _file("ontologies/icd10cm.jsonl.xz", lambda one: len(one.id) <= 6), 0.11),
    Part("SYMP", _file("ontologies/symp.jsonl.xz"), 0.02),
    Part("PATO", _file("ontologies/pato.jsonl.xz"), 0.02),
    Part("MAXO", _file("ontologies/maxo.jsonl.xz"), 0.01),
    Part("Uberon", _file("ontologies/uberon.jsonl.xz"), 0.10),
    Part("Cell Ontology", _file("ontologies/cl.jsonl.xz"), 0.025),
    Part("Gene Ontology", _file("suite/vocabularies/go.obo.xz"), 0.08),
    Part("ChEBI", _file("suite/vocabularies/chebi.obo.xz"), 0.04),
    Part("NCBI Gene", _file("suite/vocabularies/genes.jsonl.xz", lambda one: HUMAN in one.types, 2), 0.02),
    Part("NCBI Taxonomy", _file("suite/vocabularies/taxonomy.jsonl.xz", lambda one: len(one.names) > 1, 8), 0.015),
)
TITLES = [part.title for part in PARTS]


def is_held_out(concept: Concept) -> bool:
    """By its name, so that the vocabularies which share a concept mostly agree."""
    return text_hash(loosen(normalize(concept.canonical_name))) % HELD_OUT == 0


def natural_names(concepts: Iterable[Concept]) -> Iterator[Concept]:
    """Drop "Infarction, Myocardial" where there is "Myocardial Infarction", and names that are codes."""
    for concept in concepts:
        natural = {loosen(normalize(name)) for name in concept.names if ", " not in name}
        names = tuple(
            name
            for name in concept.names
            if len(name) <= LONGEST_NAME
            and len(re.findall(r"\d", name)) < 4
            and (", " not in name or loosen(normalize(name)) not in natural)
        )
        if names:
            yield replace(concept, names=names)


def compiled(work: Path, title: str, concepts: Callable[[], Iterable[Concept]]) -> Vocabulary:
    """A vocabulary that is compiled once, into `work`."""
    folder = work / "vocabularies" / title
    if not folder.exists():
        load_vocabulary(concepts()).save(folder)
    return load_vocabulary(folder)


def whole_part(data: Path, part: Part, work: Path) -> Vocabulary:
    """A part's natural names, held-out concepts included."""
    return compiled(work, part.title, lambda: natural_names(part.concepts(data)))


def learnt_part(data: Path, part: Part, work: Path) -> Vocabulary:
    return compiled(work, f"{part.title}, learnt", lambda: filterfalse(is_held_out, whole_part(data, part, work)))
