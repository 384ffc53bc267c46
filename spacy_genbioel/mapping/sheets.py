"""Finding the column to map, and reading its sheet whole: titles, blank rows and ragged ones too."""

import csv
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.files import EncodingError, Source, plain_name, raw_lines
from ..core.tables import DELIMITERS, MAX_ROWS_ABOVE_HEADER, header_key, quoted_rows
from ..core.workbooks import MAX_COLUMNS, Workbook, Worksheet, is_workbook
from ..corpora.document import one_line

_UNREAD_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".jsonl")
_UTF8 = "utf-8-sig"
_NAMES_LISTED = 40
_NAME_CHARS = 40


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str = ""  # as a text file has it, with its line end

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """`rows()` reads it from the top, as often as is needed. Rows count from 1, and columns from 0."""

    source: Source
    rows: Callable[[], Iterator[Row]]
    header_row: int
    header: list[str]
    column: int
    delimiter: str = ""  # with the space that follows it, if one does; none for a workbook
    worksheet: tuple[Workbook, Worksheet] | None = None
    needs_mark: bool = True  # as CSV: without a byte order mark, Excel takes UTF-8 for a Windows code page

    def is_body(self, number: int, row: Row) -> bool:
        """Files that were joined end to end repeat their header."""
        return number > self.header_row and (len(self.header) < 2 or row.cells != self.header)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _places(cells: list[str], column: str) -> list[int]:
    """The cells that have the name as it is written or, failing that, in another case or with other punctuation."""
    key = header_key(column)
    exact = [place for place, cell in enumerate(cells) if cell.strip() == column.strip() != ""]
    return exact or [place for place, cell in enumerate(cells) if key and header_key(cell) == key]


def _header_rows(top: list[list[str]], chosen: int | None) -> list[int]:
    """The rows that may be the header: those that do not stand right under a row that is as full as they are."""
    if chosen:
        return [chosen] if chosen <= len(top) else []
    rows, fullest = [], 0
    for number, cells in enumerate(top, 1):
        filled = _filled(cells)
        if filled > fullest or filled == fullest == 1:
            rows.append(number)
        # A data frame's index has no name, so its rows are fuller than its header.
        fullest = max(fullest, filled + (filled > 1 and not cells[0].strip())) if filled else 0
    return rows


def _find_header(top: list[list[str]], column: str, chosen: int | None) -> int | None:
    """A row with more in it wins over a title that is the column's name."""
    rows = [number for number in _header_rows(top, chosen) if _places(top[number - 1], column)]
    return min(rows, key=lambda number: _filled(top[number - 1]) < 2, default=None)


def _likely_header(top: list[list[str]], chosen: int | None) -> list[str]:
    """The first row that is about as full as any."""
    rows = [top[number - 1] for number in _header_rows(top, chosen)]
    return next((cells for cells in rows if 2 * _filled(cells) > max(map(_filled, rows))), [])


def _quoted(names: list[str]) -> str:
    names = [name.strip() for name in names if name.strip()]
    shown = (one_line(name[:_NAME_CHARS]) + "…" * (len(name) > _NAME_CHARS) for name in names[:_NAMES_LISTED])
    more = f" and {len(names) - _NAMES_LISTED:,} more" * (len(names) > _NAMES_LISTED)
    return ", ".join(f'"{name}"' for name in shown) + more


def _no_column(source: Source, column: str, headers: dict[str, list[str]]) -> InputError:
    there = "; ".join(f"{where} has {_quoted(cells)}" for where, cells in headers.items() if _filled(cells))
    advice = f"{there}. If the header is another row, give its number with --header-row"
    return InputError(f'has no column "{column}": {advice if there else "there is no header"}', source)


def _only_place(source: Source, header: list[str], column: str, header_row: int) -> int:
    places = _places(header, column)
    if len(places) > 1:
        numbers = " and ".join(str(place + 1) for place in places)
        cause = f'"{column}" could be column {numbers} of {_quoted(header)}; give one of them a name of its own'
        raise InputError(cause, source, header_row)
    return places[0]


@contextmanager
def _naming_encoding(source: Source, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except (EncodingError, UnicodeError) as error:
        if encoding:
            raise InputError(f"is not {encoding} text, or is cut short", source) from None
        raise InputError(f"{error}, or give its --encoding, such as cp1252 or utf-16") from None


def _start_of(source: Source, encoding: str | None) -> str:
    try:
        return source.start().decode(encoding or _UTF8, "replace").removeprefix("\ufeff")
    except LookupError, UnicodeError:
        raise InputError(f"--encoding: {encoding} is not the name of a text encoding") from None


def _lines(source: Source, encoding: str | None) -> Iterator[str]:
    with _naming_encoding(source, encoding):
        for number, line in enumerate(raw_lines(source, encoding or _UTF8)):
            yield line if number else line.removeprefix("\ufeff")


def _text_rows(source: Source, encoding: str | None, delimiter: str) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in _lines(source, encoding):
            taken.append(line)
            yield line

    for line, cells in quoted_rows(source, lines(), delimiter):
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"the row is over the limit of {MAX_COLUMNS:,} columns", source, line)
        yield Row(line, cells, "".join(taken))
        taken.clear()


def _top_of_text(start: str, delimiter: str, count: int) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the rows before it still show the separator
        reader = csv.reader(StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(reader, count))
    return rows


def _open_text(source: Source, encoding: str | None, column: str, chosen: int | None, count: int) -> Sheet:
    start = _start_of(source, encoding)
    tops = {mark: _top_of_text(start, mark, count) for mark in DELIMITERS}
    found = {mark: number for mark, top in tops.items() if (number := _find_header(top, column, chosen))}
    if not found:
        for _ in islice(_lines(source, encoding), count):  # another encoding is the likelier cause, so name it
            pass
        # The right separator splits a header into more cells, and later rows into as many.
        headers = {mark: _likely_header(top, chosen) for mark, top in tops.items()}
        mark = max(headers, key=lambda mark: sum(len(row) == len(headers[mark]) > 1 for row in tops[mark]))
        raise _no_column(source, column, {"the header": headers[mark]})
    # With one column, every separator fits. The tab comes first, so that a bare comma stays part of its cell.
    mark = max(found, key=lambda mark: len(tops[mark][found[mark] - 1]))
    header = next(islice(csv.reader(StringIO(start, newline=""), delimiter=mark), found[mark] - 1, None), [])
    delimiter = f"{mark} " if header[1:] and all(cell.startswith(" ") for cell in header[1:]) else mark
    rows = partial(_text_rows, source, encoding, delimiter)
    line, header, _ = next(islice(rows(), found[mark] - 1, None), Row(1, []))
    if not _places(header, column):
        raise _no_column(source, column, {"the header": header})
    place = _only_place(source, header, column, line)
    needs_mark = source.start().startswith(BOM_UTF8) or (encoding or _UTF8).lower() not in (_UTF8, "utf-8", "utf8")
    return Sheet(source, rows, found[mark], header, place, delimiter, needs_mark=needs_mark)


def _worksheet_rows(book: Workbook, sheet: Worksheet) -> Iterator[Row]:
    return (Row(line, cells) for line, cells in book.rows(sheet))


def _open_workbook(source: Source, column: str, title: str | None, chosen: int | None, count: int) -> Sheet:
    book = Workbook(source)
    sheets = [one for one in book.sheets if (one.title.casefold() == title.casefold() if title else one.is_visible)]
    if title and not sheets:
        raise InputError(f'has no sheet "{title}": it has {_quoted([one.title for one in book.sheets])}', source)
    tops = {sheet: [cells for _, cells in islice(book.rows(sheet), count)] for sheet in sheets}
    found = {sheet: number for sheet, top in tops.items() if (number := _find_header(top, column, chosen))}
    if not found:
        headers = {f"sheet {_quoted([one.title])}": _likely_header(top, chosen) for one, top in tops.items()}
        raise _no_column(source, column, headers)
    if len(found) > 1:
        titles = _quoted([sheet.title for sheet in found])
        raise InputError(f'the sheets {titles} each have a column "{column}"; choose one with --sheet', source)
    [(sheet, number)] = found.items()
    header = tops[sheet][number - 1]
    place = _only_place(source, header, column, number)
    return Sheet(source, partial(_worksheet_rows, book, sheet), number, header, place, worksheet=(book, sheet))


def open_sheet(
    path: Path, column: str, title: str | None = None, header_row: int | None = None, encoding: str | None = None
) -> Sheet:
    """The sheet that has this column. `title` chooses among a workbook's, and `header_row` settles the header."""
    source = Source(path)
    if (suffix := plain_name(source).suffix) in _UNREAD_SUFFIXES:
        raise InputError(f"{suffix} files are not read; save it as xlsx or CSV", source)
    source.keep()
    count = header_row or MAX_ROWS_ABOVE_HEADER
    if is_workbook(source):
        return _open_workbook(source, column, title, header_row, count)
    if title:
        raise InputError("--sheet is for a workbook, and this is a text file", source)
    return _open_text(source, encoding, column, header_row, count)
