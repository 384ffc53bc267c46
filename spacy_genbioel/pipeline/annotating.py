"""Finding and linking the entities of plain documents, as `genbioel link` does."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ..corpora.document import Annotation, Document
from ..corpora.gold import document_mentions
from ..linking.link import Link
from ..linking.linker import Linker
from ..mentions.assertion import Asserter

if TYPE_CHECKING:
    from spacy.language import Language

_CHARS_PER_ROUND = 2_000_000
_CHARS_PER_PIECE = 20_000  # an NER's memory grows with the text that it reads at once
_PIECES_PER_BATCH = 16


def _rounds(documents: Iterable[Document]) -> Iterator[list[Document]]:
    waiting, size = [], 0
    for document in documents:
        waiting.append(document)
        size += len(document.text) + 100 + 10 * len(document.annotations)
        if size >= _CHARS_PER_ROUND:
            yield waiting
            waiting, size = [], 0
    yield waiting


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """A long text in pieces that end at a paragraph, a sentence or a word."""
    start = 0
    while len(text) - start > _CHARS_PER_PIECE:
        limit = start + _CHARS_PER_PIECE
        ends = (text.rfind(gap, limit - _CHARS_PER_PIECE // 2, limit) + 1 for gap in ("\n\n", ". ", "\n", " "))
        end = next(filter(None, ends), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def find_entities(nlp: "Language", documents: list[Document], spans_key: str | None = None) -> None:
    """Add the pipeline's spans to each document."""
    pieces = [(document, start, piece) for document in documents for start, piece in _pieces(document.text)]
    with nlp.memory_zone():  # or the vocabulary would keep every word that it ever saw
        docs = nlp.pipe((piece for _, _, piece in pieces), batch_size=_PIECES_PER_BATCH)
        for (document, start, _), doc in zip(pieces, docs, strict=True):
            for span in doc.spans.get(spans_key, ()) if spans_key else doc.ents:
                document.annotations.append(Annotation(start + span.start_char, start + span.end_char, span.label_))


def matched_name(link: Link | None) -> str:
    """The name by which a span was linked to one concept, which shows whether a negation in the span is its own."""
    return next((one.matched_synonym for one in link or () if link and link.ids == (one.id,)), "")


def add_assertions(document: Document, asserter: Asserter) -> None:
    notes = document.annotations
    if document.is_prose:
        found = asserter(
            document.text, [(note.start, note.end) for note in notes], [matched_name(n.link) for n in notes]
        )
        document.annotations = [replace(note, assertion=own) for note, own in zip(notes, found, strict=True)]


def annotate(
    documents: Iterable[Document],
    linker: Linker,
    get_ner: Callable[[], "Language"],
    spans_key: str | None = None,
    overwrite: bool = True,
    asserter: Asserter | None = None,
) -> Iterator[Document]:
    """Link each document's own spans or, where it has none, the NER's."""

    def is_due(note: Annotation) -> bool:
        return (overwrite or not note.ids) and (not note.label or linker.settings.covers(note.label))

    for batch in _rounds(documents):
        if bare := [document for document in batch if not (document.annotations or document.unread_spans)]:
            find_entities(get_ner(), bare, spans_key)
        mentions = (
            document_mentions(one, list(filter(is_due, one.annotations)), linker.context_chars) for one in batch
        )
        for document, links in zip(batch, map(iter, linker.link_documents(mentions)), strict=True):
            for place, note in enumerate(document.annotations):
                if is_due(note):
                    link = next(links)
                    document.annotations[place] = replace(note, ids=link.ids, link=link)
            if asserter:
                add_assertions(document, asserter)
            yield document
