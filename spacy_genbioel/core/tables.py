"""CSV, TSV and xlsx files as rows of text under a header, as people really save them."""

import csv
import re
from collections.abc import Callable, Iterator
from datetime import date
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from .errors import InputError
from .files import MAX_LINE_CHARS, Input, Source, first_lines, opened, plain_name, raw_lines

MAX_ROWS_ABOVE_HEADER = 50
MAX_WORKBOOK_BYTES = 2_000_000_000
_DELIMITERS = "\t,;|"

Rows = Iterator[tuple[int, list[str]]]


class Table(NamedTuple):
    header: list[str]
    line: int
    rows: Rows  # with their line numbers, as wide as the header, and never empty


def header_key(header: str) -> str:
    """ "Concept ID", "concept_id" and "conceptId" are one header."""
    return re.sub(r"[\W_]+", "", header.casefold())


def _text_rows(path: Input, delimiter: str, quoted: bool) -> Rows:
    csv.field_size_limit(MAX_LINE_CHARS)
    reader = csv.reader(
        raw_lines(path),
        delimiter=delimiter[0],
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter.endswith(" "),
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'a quoted cell is not closed properly ({error}); write a " in a cell as ""', path, line
        ) from None


def _cell_text(cell: Any, path: Input) -> str:
    value = cell.value
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        if abs(value) >= 1e15:
            cause = f"cell {cell.coordinate} is a number of over 15 digits, which spreadsheets round; store it as text"
            raise InputError(cause, path, cell.row)
        # The format 000 shows 7 as 007.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def _sheets(path: Input) -> list[Rows]:
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # some programs record the wrong size
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield line, [_cell_text(cell, path) for cell in cells]

    with opened(path) as stream:
        content = BytesIO(stream.read())
    try:
        if sum(entry.file_size for entry in ZipFile(content).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"unpacks to over {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV", path)
        sheets = load_workbook(content, read_only=True, data_only=True).worksheets
    except (BadZipFile, KeyError):
        raise InputError("is not an xlsx workbook", path) from None
    return [rows(sheet) for sheet in sheets if sheet.sheet_state == "visible"]


def _under_header(path: Input, rows: Rows, is_header: Callable[[list[str]], bool]) -> Table | None:
    for line, row in islice(rows, MAX_ROWS_ABOVE_HEADER):
        if is_header(header := [cell.strip() for cell in row]):
            return Table(header, line, _body(path, header, rows))
    return None


def _body(path: Input, header: list[str], rows: Rows) -> Rows:
    for line, row in rows:
        if any(map(str.strip, row[len(header) :])) and plain_name(path).suffix != ".xlsx":
            cause = f"has {len(row)} cells, not {len(header)}; quote any cell that holds the separator"
            raise InputError(cause, path, line)
        if any(map(str.strip, row)) and row != header:
            yield line, (row + [""] * len(header))[: len(header)]


def _delimiter(path: Input, is_header: Callable[[list[str]], bool]) -> str:
    """The separator that gives the first header, and the widest, with the space that follows it there."""
    for line in first_lines(path, MAX_ROWS_ABOVE_HEADER):
        rows = {mark: [cell.strip().strip('"') for cell in line.split(mark)] for mark in _DELIMITERS}
        if fitting := [mark for mark, row in rows.items() if is_header(row)]:
            mark = max(fitting, key=lambda mark: len(rows[mark]))
            return f"{mark} " if f"{mark} " in line else mark
    return ","


def read_tables(path: Input, is_header: Callable[[list[str]], bool], wanted: str, quoted: bool = True) -> list[Table]:
    """The file's table, or each sheet's. `wanted` describes the header, for the error."""
    path = Source.of(path)
    if plain_name(path).suffix == ".xlsx":
        tables = [table for rows in _sheets(path) if (table := _under_header(path, rows, is_header))]
    else:
        delimiter = _delimiter(path, is_header)
        table = _under_header(path, _text_rows(path, delimiter, quoted), is_header)
        tables = [table] if table else []
    if not tables:
        raise InputError(f"found no header with {wanted} in the first {MAX_ROWS_ABOVE_HEADER} rows", path, 1)
    return tables


def read_columns(path: Input, *headers: str, quoted: bool = True) -> Rows:
    """The named columns of a file with a fixed format."""
    keys = list(map(header_key, headers))
    for table in read_tables(path, lambda row: set(keys) <= set(map(header_key, row)), ", ".join(headers), quoted):
        places = [list(map(header_key, table.header)).index(key) for key in keys]
        for line, row in table.rows:
            yield line, [row[place].strip() for place in places]
