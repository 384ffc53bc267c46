"""The mapped sheet as CSV or TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from typing import TextIO

from ..core.workbooks import Value
from ..corpora.document import printable
from ..corpora.tabular import as_cell
from .layout import Layout
from .rows import MappedRow
from .sheets import Sheet

_SIGNED_NUMBER = re.compile(r"[+-][0-9]*[.,]?[0-9]*")


def _as_text(cell: str) -> str:
    """A workbook's text must not become a formula. Its numbers, such as -5, need no guard."""
    return cell if isinstance(cell, Value) or _SIGNED_NUMBER.fullmatch(cell) else as_cell(cell)


class _Lines:
    def __init__(self, delimiter: str) -> None:
        self._buffer = StringIO(newline="")
        self._writer = csv.writer(self._buffer, delimiter=delimiter)  # with CRLF, so that it quotes both

    def of(self, cells: Iterable[str]) -> str:
        self._buffer.seek(0)
        self._buffer.truncate()
        self._writer.writerow(cells)
        return self._buffer.getvalue().removesuffix("\r\n")


def _as_lines(sheet: Sheet, layout: Layout, rows: Iterable[MappedRow], delimiter: str) -> Iterator[str]:
    """With its own separator, a text file's rows are copied as they are written, quotes and line ends too."""
    lines, end = _Lines(delimiter), "\n"
    is_copied = sheet.delimiter[:1] == delimiter and not layout.is_refill
    for number, row, added, _ in rows:
        if sheet.worksheet and number > layout.last_filled_row:  # a format can reach far below the data
            break
        text = row.text.rstrip("\r\n")
        end = row.text[len(text) :] or end
        added = tuple(map(as_cell, added)) if row.cells else ()
        if is_copied:
            padding = delimiter * (layout.width - len(row.cells) + 1)
            yield text + (padding + lines.of(added) if added else "") + end
            continue
        cells = list(row.cells if sheet.delimiter else map(_as_text, row.cells))
        if added:
            cells += [""] * (layout.final_width - len(cells))
            for place, cell in zip(layout.places, added, strict=True):
                cells[place] = cell
        yield lines.of(cells) + end


def write_delimited(sheet: Sheet, layout: Layout, rows: Iterable[MappedRow], stream: TextIO, delimiter: str) -> None:
    lines = _as_lines(sheet, layout, rows, delimiter)
    stream.write("\ufeff" * (sheet.needs_mark and not (sheet.worksheet and delimiter == "\t")))
    stream.writelines(map(printable, lines) if stream.isatty() else lines)
