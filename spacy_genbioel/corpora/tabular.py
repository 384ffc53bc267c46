"""Text from a spreadsheet's column, and links as rows."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from ..core.tables import header_key, read_tables
from .document import Document, one_line

_TEXT_HEADERS = ("text", "note", "notetext", "notes", "abstract", "report", "body", "content", "sentence")
_ID_HEADERS = ("id", "docid", "documentid", "noteid", "pmid", "rowid")
_COLUMNS = ("document", "start", "end", "text", "label", "kb_id", "name", "score")


def _place(header: list[str], chosen: str | None, usual: tuple[str, ...]) -> int | None:
    keys = list(map(header_key, header))
    return next((keys.index(key) for key in ([header_key(chosen)] if chosen else usual) if key in keys), None)


def read_column(path: Path, text_column: str | None = None, id_column: str | None = None) -> Iterator[Document]:
    def is_header(row: list[str]) -> bool:
        has_id = not id_column or _place(row, id_column, ()) is not None
        return has_id and _place(row, text_column, _TEXT_HEADERS) is not None

    wanted = " and ".join(filter(None, [text_column or "a column named text (--text-column names another)", id_column]))
    for table in read_tables(path, is_header, wanted):
        text_at, id_at = (
            _place(table.header, text_column, _TEXT_HEADERS),
            _place(table.header, id_column, _ID_HEADERS),
        )
        for line, row in table.rows:
            name = "" if id_at is None else row[id_at].strip()
            yield Document(name or f"{path.name}:{line}", row[text_at or 0])


def _rows(document: Document) -> Iterator[tuple[str, ...]]:
    """A row for each linked concept, or one without a concept."""
    for note in document.annotations:
        span = (document.id, str(note.start), str(note.end), document.text[note.start : note.end], note.label)
        linked = [(one.id, one.canonical_name, f"{one.score:.2f}") for one in note.link or () if one.id in note.ids]
        for concept in linked or [(concept_id, "", "") for concept_id in note.ids] or [("", "", "")]:
            yield tuple(map(one_line, (*span, *concept)))


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_tsv(documents: Iterable[Document], stream: TextIO, delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows(map(as_cell, row) for document in documents for row in _rows(document))


def aligned(rows: list[tuple[str, ...]]) -> str:
    widths = [min(48, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def write_table(documents: Iterable[Document], stream: TextIO) -> None:
    for number, document in enumerate(documents):
        rows = [(*row[1:5], row[5] or "-", *row[6:]) for row in _rows(document)]
        stream.write("\n" * bool(number) + f"# {one_line(document.id)}\n")
        stream.write(aligned([_COLUMNS[1:], *rows]) if rows else "no entities\n")
