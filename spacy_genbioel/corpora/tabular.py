"""Text from a spreadsheet's column, and links as rows."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

from ..core.errors import InputError
from ..core.files import Source
from ..core.tables import header_key, read_tables
from .checking import Records
from .document import Document, Original, one_line
from .xrefs import CrossReferences

_TEXT_HEADERS = ("text", "note", "notetext", "notes", "abstract", "report", "body", "content", "sentence")
_ID_HEADERS = ("id", "docid", "documentid", "noteid", "pmid", "rowid")
_COLUMNS = ("document", "start", "end", "text", "label", "kb_id", "name", "score", "assertion")


@dataclass
class _Row(Original):
    other_cells: int

    def extras(self) -> Counter[str]:
        return Counter({"cells of other columns": self.other_cells})


@dataclass
class LinkRows(Original):
    """Rows that we wrote. An annotation's place is its index among the offsets, which are of the text that is gone."""

    offsets: list[tuple[int, int]]
    verdicts: Counter[str]

    def extras(self) -> Counter[str]:
        return self.verdicts


def _place(header: list[str], chosen: str | None, usual: tuple[str, ...]) -> int | None:
    keys = list(map(header_key, header))
    return next((keys.index(key) for key in ([header_key(chosen)] if chosen else usual) if key in keys), None)


def read_column(source: Source, name: str, text_column: str | None = None, id_column: str | None = None) -> Records:
    def is_header(row: list[str]) -> bool:
        has_id = not id_column or _place(row, id_column, ()) is not None
        return has_id and _place(row, text_column, _TEXT_HEADERS) is not None

    wanted = " and ".join(filter(None, [text_column or "a column named text (--text-column names another)", id_column]))
    faults: list[InputError] = []
    tables = read_tables(source, is_header, wanted, on_fault=faults.append)
    for number, table in enumerate(tables, 1):
        text_at = _place(table.header, text_column, _TEXT_HEADERS) or 0
        id_at, prefix = _place(table.header, id_column, _ID_HEADERS), f"{name}:{number}" if len(tables) > 1 else name
        for line, row in table.rows:
            yield from faults
            faults.clear()
            own_id = "" if id_at is None else row[id_at].strip()
            others = sum(bool(cell.strip()) for place, cell in enumerate(row) if place not in (text_at, id_at))
            yield Document(own_id or f"{prefix}:{line}", row[text_at], original=_Row(others))
    yield from faults


def _header(xrefs: CrossReferences | None) -> tuple[str, ...]:
    return (*_COLUMNS, *map(one_line, xrefs.sources if xrefs else ()))


def _rows(document: Document, xrefs: CrossReferences | None) -> Iterator[tuple[str, ...]]:
    """A row for each linked concept, or one without a concept."""
    own = document.original if isinstance(document.original, LinkRows) else None
    for note in document.annotations:
        start, end = own.offsets[note.place] if own and note.place is not None else (note.start, note.end)
        span = (document.id, str(start), str(end), document.text[note.start : note.end], note.label)
        for concept_id in note.ids or [""]:
            found = note.candidate(concept_id)
            concept = (concept_id, found.canonical_name, f"{found.score:.2f}") if found else (concept_id, "", "")
            yield tuple(map(one_line, (*span, *concept, note.assertion, *(xrefs.cells(concept_id) if xrefs else ()))))


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_rows(rows: Iterable[Iterable[object]], stream: TextIO, delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows([as_cell(one_line(str(cell))) for cell in row] for row in rows)


def write_tsv(documents: Iterable[Document], stream: TextIO, xrefs: CrossReferences | None, delimiter: str) -> None:
    """The last column is left for a reviewer."""
    rows = ((*row, "") for document in documents for row in _rows(document, xrefs))
    write_rows(chain([(*_header(xrefs), "verdict")], rows), stream, delimiter)


def aligned(rows: list[tuple[str, ...]]) -> str:
    widths = [min(48, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def write_table(documents: Iterable[Document], stream: TextIO, xrefs: CrossReferences | None) -> None:
    for number, document in enumerate(documents):
        rows = [(*row[1:5], row[5] or "-", *row[6:]) for row in _rows(document, xrefs)]
        stream.write("\n" * bool(number) + f"# {one_line(document.id)}\n")
        stream.write(aligned([_header(xrefs)[1:], *rows]) if rows else "no entities\n")
