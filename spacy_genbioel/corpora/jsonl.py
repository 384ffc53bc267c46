"""JSON Lines: a document a line, as `text` with an optional `id` and optional `spans`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ..core.errors import InputError
from ..core.files import numbered_lines, parse_json
from .document import Annotation, Document, checked_span, split_ids


def _annotation(span: Any, text: str) -> Annotation:
    if not isinstance(span, dict):
        raise ValueError("a span must be an object with start and end")
    ids = span.get("kb_ids") or split_ids(str(span.get("kb_id") or ""))
    offsets = checked_span(text, span.get("start"), span.get("end"), span.get("text") and str(span["text"]))
    return Annotation(*offsets, str(span.get("label") or ""), tuple(map(str, ids)))


def read_jsonl(path: Path, text_key: str | None = None, id_key: str | None = None) -> Iterator[Document]:
    text_key, id_key = (text_key or "text").casefold(), (id_key or "id").casefold()
    for number, line in numbered_lines(path):
        record = parse_json(line, path, number)
        record = {key.casefold(): value for key, value in record.items()} if isinstance(record, dict) else {}
        text = record.get(text_key, 0)
        try:
            if not isinstance(text, str | None):
                raise ValueError(f'expected an object whose "{text_key}" is a string; --text-column names another key')
            # Half of a surrogate pair is valid JSON, but not text. Its stand-in keeps the offsets.
            text = (text or "").encode(errors="replace").decode()
            notes = [_annotation(span, text) for span in record.get("spans") or ()]
        except (ValueError, TypeError) as error:
            raise InputError(str(error), path, number) from None
        yield Document(str(record.get(id_key, f"{path.name}:{number}")), text, notes)


def _span(note: Annotation, text: str) -> dict[str, Any]:
    candidates = [candidate._asdict() | {"score": round(candidate.score, 4)} for candidate in note.link or ()]
    return {
        "start": note.start,
        "end": note.end,
        "text": text[note.start : note.end],
        "label": note.label,
        "kb_id": note.ids[0] if note.ids else None,
        "kb_ids": note.ids,
        "score": candidates[0]["score"] if candidates else None,
        "candidates": candidates,
    }


def write_jsonl(documents: Iterable[Document], stream: TextIO) -> None:
    for document in documents:
        spans = [_span(note, document.text) for note in document.annotations]
        stream.write(json.dumps({"id": document.id, "text": document.text, "spans": spans}, ensure_ascii=False) + "\n")
