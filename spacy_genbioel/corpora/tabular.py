"""Links as rows."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

from .document import Document, Original, one_line
from .xrefs import CrossReferences

_COLUMNS = ("document", "start", "end", "text", "label", "kb_id", "name", "score", "assertion")


@dataclass
class LinkRows(Original):
    """Rows that we wrote. An annotation's place is its index among the offsets, which are of the text that is gone."""

    offsets: list[tuple[int, int]]
    verdicts: Counter[str]

    def extras(self) -> Counter[str]:
        return self.verdicts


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
    return "".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() + "\n" for row in rows)


def write_table(documents: Iterable[Document], stream: TextIO, xrefs: CrossReferences | None) -> None:
    for number, document in enumerate(documents):
        rows = [(*row[1:5], row[5] or "-", *row[6:]) for row in _rows(document, xrefs)]
        stream.write("\n" * bool(number) + f"# {one_line(document.id)}\n")
        stream.write(aligned([_header(xrefs)[1:], *rows]) if rows else "no entities\n")
