"""spaCy's `.spacy` files."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..core.errors import InputError
from ..core.files import opened
from ..core.output import writing_file
from .document import Annotation, Document, split_ids
from .stored_links import NIL, store_link

SPANS_KEY = "sc"


def read_docbin(path: Path, spans_key: str | None = None) -> Iterator[Document]:
    """Takes the spans under `spans_key`; by default those under "sc" if there are any, else the entities."""
    with opened(path) as stream:
        content = stream.read()
    try:
        docs = DocBin().from_bytes(content).get_docs(Vocab())
    except (ValueError, KeyError, zlib.error):
        raise InputError("is not a DocBin, or is truncated", path) from None
    for number, doc in enumerate(docs, 1):
        spans = doc.spans.get(spans_key, ()) if spans_key else doc.spans.get(SPANS_KEY) or doc.ents
        notes = [Annotation(span.start_char, span.end_char, span.label_, split_ids(span.kb_id_)) for span in spans]
        yield Document(str(doc.user_data.get("id", f"{path.name}:{number}")), doc.text, notes)


def to_doc(nlp: Language, document: Document) -> Doc:
    """A Doc whose tokens also break at the annotations' offsets, so that every span is exact."""
    text, tokens = document.text, nlp.tokenizer(document.text)
    cuts = {token.idx for token in tokens} | {token.idx + len(token) for token in tokens} | {0, len(text)}
    edges = {edge for note in document.annotations for edge in (note.start, note.end)}
    ordered = sorted(cuts | edges)
    words: list[str] = []
    spaces: list[bool] = []
    starts = {note.start for note in document.annotations}
    ends = {note.end for note in document.annotations}
    for start, end in zip(ordered, ordered[1:], strict=False):
        if text[start:end] == " " and spaces and not spaces[-1] and start not in starts and end not in ends:
            spaces[-1] = True
        else:
            words.append(text[start:end])
            spaces.append(False)
    doc = Doc(nlp.vocab, words, spaces, user_data={"id": document.id})
    spans: list[Span] = []
    for note in document.annotations:
        kb_id = "|".join(note.ids) if note.link is None else note.link.id or NIL
        if (span := doc.char_span(note.start, note.end, note.label or "ENTITY", kb_id)) is not None:
            spans.append(span)
            if note.link is not None:
                store_link(span, "genbioel_linker", note.link)
    doc.ents = filter_spans(spans)
    if len(doc.ents) < len(spans):
        doc.spans[SPANS_KEY] = spans
    return doc


def write_docbin(documents: Iterable[Document], path: Path) -> None:
    nlp = spacy.blank("en")
    with writing_file(path) as stream:
        stream.write(DocBin(docs=(to_doc(nlp, document) for document in documents), store_user_data=True).to_bytes())
