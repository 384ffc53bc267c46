"""Docs that have a corpus's own spans, so that only linking is timed."""

from spacy.language import Language
from spacy.tokens import Doc

from spacy_genbioel.corpora.docbin import to_doc
from spacy_genbioel.corpora.document import Annotation, Document


def ready_docs(nlp: Language, documents: list[Document]) -> tuple[list[Doc], list[tuple[str, ...]]]:
    """Docs whose entities are the gold spans, and each entity's gold ids.

    scispaCy links only `doc.ents`, so spans that overlap go into further copies of their Doc.
    """
    docs, gold = [], []
    for document in documents:
        layers: list[list[Annotation]] = []
        for note in sorted(document.linked(), key=lambda note: (note.start, -note.end)):
            layer = next((layer for layer in layers if layer[-1].end <= note.start), None)
            layers.append([note]) if layer is None else layer.append(note)
        for layer in layers:
            spans = [Annotation(note.start, note.end, note.label.upper()) for note in layer]
            docs.append(to_doc(nlp, Document(document.id, document.text, spans)))
            gold += [note.ids for note in layer]
    return docs, gold
