"""JSON Lines: a document a line, as `text` with an optional `id` and optional `spans`."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TextIO

from ..core.errors import InputError
from ..core.files import MAX_LINE_CHARS, Source, check_line, parse_json, unchecked_lines
from ..linking.corrections.review import verdict_of
from ..linking.corrections.spans import chosen_ids, lowered
from ..linking.link import NO_MENTION, REJECT
from .checking import BadSpan, Records, checked_name, checked_pieces, checked_span, whole_characters
from .document import CONTROLS, Annotation, Document, Original, assertion_key
from .ids import split_ids
from .xrefs import CrossReferences

_SPAN_KEYS = {"start", "end", "text", "label", "fragments", "kb_id", "kb_ids"}
_LINK_KEYS = {"score", "kb_score", "candidates", "xrefs", "assertion", "kb_assertion"}


@dataclass
class _Record(Original):
    """An annotation's place is its index under `spans`."""

    format = "jsonl"
    content: dict[str, Any]
    text_key: str
    id_key: str

    def extras(self) -> Counter[str]:
        known = {self.text_key, self.id_key, _key(self.content, "spans")}
        spans = [span for span in _get(self.content, "spans") or () if isinstance(span, dict)]
        further = (
            key.casefold() not in _SPAN_KEYS and not (key in _LINK_KEYS and "candidates" in span)
            for span in spans
            for key in span
        )
        return Counter(
            {"other keys of documents": len(self.content.keys() - known), "other keys of spans": sum(further)}
        )


def _key(record: dict[str, Any], name: str) -> str:
    """The record's own spelling of a key."""
    return name if name in record else next((key for key in record if key.strip().casefold() == name.casefold()), name)


def _get(record: dict[str, Any], name: str) -> Any:
    return record.get(_key(record, name))


def _ids(span: dict[str, Any]) -> tuple[str, ...]:
    ids = chosen_ids(lowered(span))
    if isinstance(ids, list):
        return tuple(name for one in ids if (name := checked_name(one, "a concept id")))
    return split_ids(checked_name(ids, "a concept id"))


def _is_rejected(span: dict[str, Any]) -> bool:
    with suppress(InputError):  # a corpus can have verdicts of its own
        return verdict_of(str(_get(span, "verdict") or "")) in (REJECT, NO_MENTION)
    return False


def _annotation(place: int, span: Any, text: str) -> Annotation:
    if not isinstance(span, dict):
        raise InputError("a span must be an object with start and end")
    mention, fragments = _get(span, "text"), span.get("fragments")
    start, end = checked_span(text, _get(span, "start"), _get(span, "end"), str(mention) if mention else None)
    is_ours = isinstance(fragments, list) and all(isinstance(one, list) and len(one) == 2 for one in fragments)
    pieces = checked_pieces(text, fragments) if is_ours and fragments and len(fragments) > 1 else ()
    label = checked_name(_get(span, "label"), "the label")
    is_rejected = _is_rejected(span)
    ids = () if is_rejected else _ids(span)
    return Annotation(start, end, label, ids, fragments=pieces, place=place, is_rejected=is_rejected)


def _unplaced(record: dict[str, Any]) -> tuple[Annotation, ...]:
    """Each is an id, or an object as a span is. Under another shape the key is the user's own, and is only kept."""
    listed = _get(record, "unplaced")
    spans = (one if isinstance(one, dict) else {"kb_id": one} for one in (listed if isinstance(listed, list) else ()))
    return tuple(Annotation(0, 0, checked_name(_get(span, "label"), "the label"), _ids(span)) for span in spans)


def json_lines(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Each line's number with its content, or with the error that it is."""
    for number, line in lines:
        if number == 1 and "\0" in line:  # no later line will be any better
            check_line(line, source, number)
        try:
            if not line.isspace():
                yield number, parse_json(check_line(line, source, number).rstrip("\r\n"), source, number)
        except InputError as error:
            yield number, error


def whole_json(source: Source, lines: Iterable[tuple[int, str]]) -> Any:
    text = bytearray()  # a list of short lines would take many times the room
    for number, line in lines:
        text += check_line(line, source, number).encode()
        if len(text) > MAX_LINE_CHARS:
            cause = f"is over the limit of {MAX_LINE_CHARS:,} bytes; give it a document a line"
            raise InputError(cause, source)
    return parse_json(text.decode(), source)


def _contents(source: Source) -> Iterator[tuple[str, int, Any]]:
    """Each line's, or each item's where the file is one list or one indented object, with what to call it."""
    if not re.match(rb"\s*(\[\s*\{|\{\s*\n)", source.start().removeprefix(BOM_UTF8)):
        return (("line", *line) for line in json_lines(source, unchecked_lines(source)))
    content = whole_json(source, unchecked_lines(source))
    return (("record", *item) for item in enumerate(content if isinstance(content, list) else [content], 1))


def _document(content: Any, name: str, text_key: str, id_key: str) -> Document:
    record = content if isinstance(content, dict) else {}
    text_key, id_key = _key(record, text_key), _key(record, id_key)
    if not isinstance(text := record.get(text_key, 0), str | None):
        raise InputError(f'expected an object whose "{text_key}" is a string; --text-column names another key')
    if not isinstance(_get(record, "spans") or [], list):
        raise InputError('"spans" must be a list')
    own_id = record.get(id_key)
    own_id = checked_name(dump_json(own_id) if isinstance(own_id, list | dict) else own_id, "the id")
    original = _Record(record, text_key, id_key)
    return Document(own_id or name, whole_characters(text or ""), original=original, unplaced=_unplaced(record))


def read_jsonl(source: Source, name: str, text_key: str | None = None, id_key: str | None = None) -> Records:
    for unit, number, content in _contents(source):
        if isinstance(content, InputError):
            yield content
            continue
        try:
            document = _document(content, f"{name}:{number}", text_key or "text", id_key or "id")
        except InputError as error:
            yield InputError(str(error), f"{source}, {unit} {number}")
            continue
        for place, span in enumerate(_get(content, "spans") or ()):
            try:
                document.annotations.append(_annotation(place, span, document.text))
            except InputError as error:
                document.unread_spans += 1
                yield BadSpan(f"span {place + 1}: {error}", f"{source}, {unit} {number}")
        yield document


def dump_json(content: Any) -> str:
    """Readable in any script, but with an escape for whatever a terminal would obey."""
    return re.sub(rf"[{CONTROLS}]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(content, ensure_ascii=False))


def score_key(keys: Iterable[str], has_id: bool) -> str:
    """A `score` beside no concept id is an NER's, and stays."""
    keys = set(keys)
    return "kb_score" if "kb_score" in keys or ("score" in keys and not has_id) else "score"


def _with_link(span: dict[str, Any], note: Annotation, text: str) -> dict[str, Any]:
    id_key, ids_key = _key(span, "kb_id"), _key(span, "kb_ids")
    linked = span | {
        _key(span, "text"): _get(span, "text") or text[note.start : note.end],
        id_key: note.ids[0] if note.ids else None,
        ids_key: note.ids,
        score_key(span, id_key in span or ids_key in span): note.score,
        "candidates": [one._asdict() | {"score": round(one.score, 4)} for one in note.link or ()],
    }
    if "candidates" in span:  # an earlier run's
        linked.pop("xrefs", None)
    return linked


def _new_span(note: Annotation, text: str) -> dict[str, Any]:
    span = {"start": note.start, "end": note.end, "text": text[note.start : note.end], "label": note.label}
    return _with_link(span | ({"fragments": note.fragments} if note.fragments else {}), note, text)


def _record(document: Document, xrefs: CrossReferences | None) -> dict[str, Any]:
    own = document.original if isinstance(document.original, _Record) else None
    record = own.content if own else {"text": document.text}
    if (id_key := own.id_key if own else "id") not in record:
        record = {id_key: document.id} | record
    spans = [] if document.spans_dropped else list(_get(record, "spans") or ())
    for note in document.annotations:
        place = note.place if own else None
        if place is None:
            spans.append(_new_span(note, document.text))
            place = -1
        elif note.link is not None:
            spans[place] = _with_link(spans[place], note, document.text)
        if note.assertion and (note.link is not None or place < 0):
            key = assertion_key(note, spans[place], _key(spans[place], "assertion"), "kb_assertion")
            spans[place] = spans[place] | {key: note.assertion}
        if xrefs:
            spans[place] = spans[place] | {"xrefs": xrefs.of(note.ids)}
    return record | {_key(record, "spans"): spans}


def write_jsonl(documents: Iterable[Document], stream: TextIO, xrefs: CrossReferences | None = None) -> None:
    for document in documents:
        stream.write(dump_json(_record(document, xrefs)) + "\n")
