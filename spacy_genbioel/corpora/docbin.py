"""spaCy's `.spacy` files."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..core.errors import InputError
from ..core.files import Source
from ..core.output import writing_file
from .checking import BadSpan, Records, checked_span
from .document import MAX_TEXT_CHARS, Annotation, Document, Original, assertion_key
from .ids import SPLIT_IDS, split_ids
from .stored_links import NIL, extension_key, link_of, set_entity_id, store_link

SPANS_KEY = "sc"
MAX_DOCBIN_BYTES = 1_000_000_000
_CHUNK_BYTES = 1 << 14  # zlib unpacks it to 17 MB at most
_OURS = {"genbioel_links", "assertion", "kb_assertion"}
_COMPONENT = "genbioel_linker"


@dataclass
class _StoredDoc(Original):
    """An annotation's place is its index among the spans."""

    format = "spacy"
    doc: Doc
    key: str | None  # the group that has the spans, or None for the entities

    def spans(self) -> list[Span]:
        return list(self.doc.ents if self.key is None else self.doc.spans.get(self.key, ()))

    def extras(self) -> Counter[str]:
        doc, taken = self.doc, set(map(_identity, self.spans()))
        others = {_identity(span) for spans in (doc.ents, *doc.spans.values()) for span in spans} - taken
        is_tagged = any(map(doc.has_annotation, ("TAG", "POS", "LEMMA", "MORPH", "DEP")))
        data = [
            key for key in doc.user_data if key != "id" and not (isinstance(key, tuple) and _OURS.intersection(key))
        ]
        return Counter(
            {
                "other spans": len(others),
                "documents' token annotations": int(is_tagged),
                "categories": len(doc.cats),
                "items of user data": len(data),
            }
        )


def _identity(span: Span) -> tuple[int, int, int]:
    return span.start, span.end, span.label


def _chunks(stream: IO[bytes], source: Source) -> Iterator[bytes]:
    """The packed bytes, which spaCy would unpack whole."""
    unpacker, packed, unpacked = zlib.decompressobj(), 0, 0
    while not unpacker.eof and (chunk := stream.read(_CHUNK_BYTES)):
        try:
            packed, unpacked = packed + len(chunk), unpacked + len(unpacker.decompress(chunk))
        except zlib.error:
            raise InputError("is not a DocBin, or is damaged", source) from None
        if max(packed, unpacked) > MAX_DOCBIN_BYTES:
            raise InputError(f"unpacks to over the limit of {MAX_DOCBIN_BYTES:,} bytes; split it", source)
        yield chunk


def _docs(source: Source) -> Iterator[Doc]:
    if not source.is_pipe:  # measure it before holding any of it
        with source.opened() as stream:
            sum(map(len, _chunks(stream, source)))
    with source.opened() as stream:
        content = b"".join(_chunks(stream, source))
    try:
        for doc in DocBin().from_bytes(content).get_docs(Vocab()):
            DocBin(docs=[doc], store_user_data=True)  # looks up every string, which writing it back will need
            yield doc
    except Exception:  # spaCy checks nothing, so damage can raise anything
        raise InputError("is not a DocBin, or is damaged", source) from None


def _annotation(place: int, span: Span, text: str) -> Annotation:
    try:
        ids = tuple(map(str, link_of(span).ids))
    except KeyError, ValueError, TypeError:
        raise InputError("its stored link is damaged") from None
    offsets = checked_span(text, span.start_char, span.end_char)
    return Annotation(*offsets, span.label_, ids if len(ids) > 1 else split_ids(span.kb_id_), place=place)


def read_docbin(source: Source, name: str, spans_key: str | None = None) -> Records:
    """Takes the spans under `spans_key`; by default those under "sc" if there are any, else the entities."""
    for number, doc in enumerate(_docs(source), 1):
        if sum(map(len, doc)) > MAX_TEXT_CHARS:  # a token is stored once, however often it comes
            yield InputError(f"document {number} is over the limit of {MAX_TEXT_CHARS:,} characters; split it", source)
            continue
        own = _StoredDoc(doc, spans_key or (SPANS_KEY if doc.spans.get(SPANS_KEY) else None))
        document = Document(str(doc.user_data.get("id", f"{name}:{number}")), doc.text, original=own)
        for place, span in enumerate(own.spans()):
            try:
                document.annotations.append(_annotation(place, span, document.text))
            except InputError as error:
                document.unread_spans += 1
                yield BadSpan(f"document {number}, span {place + 1}: {error}", source)
        yield document


def _set_link(span: Span, note: Annotation) -> None:
    span.kb_id_ = "|".join(note.ids) if note.link is None else note.link.id or NIL
    if note.link is not None:
        store_link(span, _COMPONENT, note.link)
    if note.assertion:
        data, keys = span.doc.user_data, {name: extension_key(name, span) for name in ("assertion", "kb_assertion")}
        marks = {name: data[key] for name, key in keys.items() if data.get(key) is not None}
        data[keys[assertion_key(note, marks, *keys)]] = note.assertion


def _add_spans(doc: Doc, notes: list[Annotation], key: str | None, lost: Counter[str]) -> None:
    spans = []
    for note in notes:
        span = doc.char_span(note.start, note.end, note.label or "ENTITY")
        if span is None:
            lost["spans that were widened to whole tokens"] += 1
            span = doc.char_span(note.start, note.end, note.label or "ENTITY", alignment_mode="expand")
        if span is not None:
            _set_link(span, note)
            spans.append(span)
    if key is None:
        doc.ents = entities = filter_spans(spans)
        key = SPANS_KEY if len(entities) < len(spans) else None
    if key is not None:
        doc.spans[key] = spans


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
    _add_spans(doc, document.annotations, None, Counter())
    return doc


def _written_back(document: Document, own: _StoredDoc, lost: Counter[str]) -> Doc:
    doc, spans = own.doc, own.spans()
    if document.spans_dropped or any(note.place is None for note in document.annotations):
        _add_spans(doc, document.annotations, own.key, lost)
        return doc
    linked = {}
    for note in document.annotations:
        if note.link is not None and note.place is not None:
            _set_link(span := spans[note.place], note)
            linked[_identity(span)] = span.kb_id_
            if own.key is not None:
                doc.spans[own.key][note.place] = span
    for entity in doc.ents:  # also where the spans are a group's, which often repeats the entities
        if _identity(entity) in linked:
            set_entity_id(entity, linked[_identity(entity)])
    return doc


def write_docbin(documents: Iterable[Document], path: Path, nlp: Language, lost: Counter[str]) -> None:
    """`nlp` tokenises the documents that come from another format."""
    with writing_file(path) as stream:
        docs = DocBin(store_user_data=True)
        for document in documents:
            if isinstance(document.original, _StoredDoc):
                docs.add(_written_back(document, document.original, lost))
            else:
                kept = (note.ids for note in document.annotations if note.link is None)
                lost[SPLIT_IDS] += sum(split_ids("|".join(ids)) != ids for ids in kept)
                docs.add(to_doc(nlp, document))
        stream.write(docs.to_bytes())
