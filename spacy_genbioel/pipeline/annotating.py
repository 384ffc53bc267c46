"""Finding and linking the entities of plain documents, as `genbioel link` does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

lazy from spacy.language import Language

from ..corpora.document import Annotation, Document
from ..corpora.gold import document_mentions
from ..linking.link import NO_MENTION, Link
from ..linking.linker import Linker
from ..mentions.assertion import Asserter
from .recognition import Recognition
lazy from .loading import load_ner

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


def find_entities(nlp: Language, documents: list[Document], spans_key: str | None = None) -> None:
    """Add the pipeline's spans to each document."""
    pieces = [(document, start, piece) for document in documents for start, piece in _pieces(document.text)]
    with nlp.memory_zone():  # or the vocabulary would keep every word that it ever saw
        docs = nlp.pipe((piece for _, _, piece in pieces), batch_size=_PIECES_PER_BATCH)
        for (document, start, _), doc in zip(pieces, docs, strict=True):
            for span in doc.spans.get(spans_key, doc.ents) if spans_key else doc.ents:
                document.annotations.append(Annotation(start + span.start_char, start + span.end_char, span.label_))


def matched_name(link: Link | None) -> str:
    """The name by which a span was linked, which shows whether a negation in the span is its own."""
    return link[0].matched_synonym if link and link.ids else ""


def add_assertions(document: Document, asserter: Asserter) -> None:
    notes = document.annotations
    if document.is_prose:
        found = asserter(
            document.text, [(note.start, note.end) for note in notes], [matched_name(n.link) for n in notes]
        )
        document.annotations = [replace(note, assertion=own) for note, own in zip(notes, found, strict=True)]


@dataclass
class Annotator:
    """Links each document's own spans or, where it has none, those that it finds. Only an NER needs spaCy."""

    linker: Linker
    recognition: Recognition
    asserter: Asserter | None = None
    spans_key: str | None = None  # the NER's group of spans
    nested: bool = False
    overwrite: bool = True

    @cached_property
    def _ner(self) -> Language:
        assert self.recognition.ner is not None
        return load_ner(self.recognition.ner)

    @cached_property
    def _finding(self) -> Linker:
        """The finder's default labels must not keep a file's own spans from being linked."""
        linker, labels = self.linker, self.recognition.labels
        settings = linker.settings.model_copy(update={"labels": labels})
        return Linker(linker.builder, settings, corrections=linker.corrections) if labels else linker

    def _is_due(self, note: Annotation) -> bool:
        is_open = self.overwrite or not (note.ids or note.is_rejected)
        return is_open and (not note.label or self.linker.settings.covers(note.label))

    def _link(self, batch: list[Document]) -> None:
        due = [[note for note in document.annotations if self._is_due(note)] for document in batch]
        mentions = (document_mentions(*pair, self.linker.context_chars) for pair in zip(batch, due, strict=True))
        for document, links in zip(batch, map(iter, self.linker.link_documents(mentions)), strict=True):
            for place, note in enumerate(document.annotations):
                if self._is_due(note):
                    link = next(links)
                    document.annotations[place] = replace(note, ids=link.ids, link=link)

    def _find(self, documents: list[Document]) -> None:
        found = self._finding.find([document.text for document in documents], nested=self.nested)
        for document, matches in zip(documents, found, strict=True):
            document.annotations = [Annotation(*one[:3], one.link.ids, link=one.link) for one in matches]

    def _recognise(self, documents: list[Document]) -> None:
        find_entities(self._ner, documents, self.spans_key)
        self._link(documents)
        for document in documents:
            document.annotations = [
                note for note in document.annotations if note.link is None or note.link.verdict != NO_MENTION
            ]

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        for batch in _rounds(documents):
            if marked := [document for document in batch if document.annotations]:
                self._link(marked)
            if bare := [document for document in batch if not (document.annotations or document.unread_spans)]:
                (self._find if self.recognition.ner is None else self._recognise)(bare)
            for document in batch:
                if self.asserter:
                    add_assertions(document, self.asserter)
                yield document
