"""CSV, TSV and xlsx files as rows of text under a header, as people really save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from .errors import InputError
from .files import MAX_LINE_CHARS, Input, Source, check_line, first_lines, raw_lines, unchecked_lines
from .workbooks import MAX_COLUMNS, Rows, is_workbook, read_sheets

MAX_ROWS_ABOVE_HEADER = 50
DELIMITERS = "\t,;|"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

HeaderTest = Callable[[list[str]], bool]
OnFault = Callable[[InputError], None] | None


class Table(NamedTuple):
    header: list[str]
    line: int
    rows: Rows  # with their line numbers, as wide as the header, and never empty
    delimiter: str = ""  # with the space that follows it, if one does; none for a sheet


def header_key(header: str) -> str:
    """ "Concept ID", "concept_id" and "conceptId" are one header."""
    return re.sub(r"[\W_]+", "", header.casefold())


def quoted_rows(source: Source, lines: Iterable[str], delimiter: str) -> Rows:
    csv.field_size_limit(MAX_LINE_CHARS)
    reader = csv.reader(lines, delimiter=delimiter[0], skipinitialspace=delimiter.endswith(" "), strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'a quoted cell is not closed properly ({error}); write a " in a cell as ""', source, line
        ) from None


def _unwrapped(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _WHOLLY_QUOTED.fullmatch(cell)) else cell


def _unquoted_rows(source: Source, lines: Iterable[str], width: int) -> Rows:
    """Each line is a row and each tab ends a cell, so a quote is text, unless a pair of them wraps a whole cell."""
    for number, line in enumerate(lines, 1):
        row = line.rstrip("\r\n").split("\t")
        if '"' in line:
            if 1 < len(row) != width and any(cell.startswith('"') and cell.count('"') % 2 for cell in row):
                cause = f"has {len(row)} cells, not {width}; a quoted cell of this format cannot hold a tab or line end"
                raise InputError(cause, source, number)
            row = list(map(_unwrapped, row))
        yield number, row


def _under_header(
    source: Source, rows: Rows, is_header: HeaderTest, delimiter: str = "", on_fault: OnFault = None
) -> Table | None:
    for line, row in islice(rows, MAX_ROWS_ABOVE_HEADER):
        check_line("".join(row), source, line)
        if len(row) > MAX_COLUMNS:
            raise InputError(f"the row is over the limit of {MAX_COLUMNS:,} columns", source, line)
        if is_header(header := [cell.strip() for cell in row]):
            return Table(header, line, _body(source, header, rows, bool(delimiter), on_fault), delimiter)
    return None


def _body(source: Source, header: list[str], rows: Rows, is_text: bool, on_fault: OnFault) -> Rows:
    width = len(header)
    for line, row in rows:
        try:
            if on_fault:
                check_line("".join(row), source, line)
            if is_text and len(row) > width and any(map(str.strip, row[width:])):
                cause = f"has {len(row)} cells, not {width}; quote any cell that holds the separator"
                raise InputError(cause, source, line)
        except InputError as fault:
            if on_fault is None:
                raise
            on_fault(fault)
            continue
        if any(map(str.strip, row)) and row != header:
            yield line, row if len(row) == width else (row + [""] * width)[:width]


def _first_header(source: Source, is_header: HeaderTest) -> tuple[list[str], str]:
    """The first header, split as widely as it can be, and its separator with the space that follows it there."""
    for line in first_lines(source, MAX_ROWS_ABOVE_HEADER):
        rows = {mark: [cell.strip().strip('"') for cell in line.split(mark, MAX_COLUMNS)] for mark in DELIMITERS}
        if fitting := [mark for mark, row in rows.items() if is_header(row)]:
            mark = max(fitting, key=lambda mark: len(rows[mark]))
            return rows[mark], f"{mark} " if f"{mark} " in line else mark
    return [], ","


def read_tables(
    path: Input,
    is_header: HeaderTest,
    wanted: str,
    quoted: bool | HeaderTest = True,
    left_out: Counter[str] | None = None,
    on_fault: OnFault = None,
    long_numbers: bool = False,
) -> list[Table]:
    """The file's table, or each sheet's. `wanted` describes the header, for the error.

    `quoted` says, perhaps from the header, whether quotes in a tab-separated file can hold tabs and line breaks. With
    another separator they always can. `left_out` counts the sheets that are not read. A row that cannot
    be read is skipped and given to `on_fault`, or else raised. A workbook with a number too long to be exact is
    refused, unless `long_numbers`.
    """
    source = Source.of(path)
    if is_workbook(source):
        found = [rows and _under_header(source, rows, is_header) for rows in read_sheets(source, long_numbers)]
    else:
        header, delimiter = _first_header(source, is_header)
        as_csv = delimiter[0] != "\t" or (quoted if isinstance(quoted, bool) else quoted(header))
        lines = (line for _, line in unchecked_lines(source)) if on_fault else raw_lines(source)
        rows = quoted_rows(source, lines, delimiter) if as_csv else _unquoted_rows(source, lines, len(header))
        found = [_under_header(source, rows, is_header, delimiter, on_fault)]
    tables = [table for table in found if isinstance(table, Table)]
    if not tables:
        raise InputError(f"found no header with {wanted} in the first {MAX_ROWS_ABOVE_HEADER} rows", source, 1)
    if left_out is not None:
        left_out["sheets that are hidden or have no header"] += len(found) - len(tables)
    return tables


def holds_rows(table: Table, row: list[str]) -> bool:
    """Whether a cell of several lines looks like whole rows, which two stray quotes have made into one."""
    if not table.delimiter:
        return False
    mark = table.delimiter[0]
    in_prose = f"{mark} " if table.delimiter in (",", ";") else "\0"
    for place, cell in enumerate(row):
        if mark in cell and len(lines := re.split(r"\r\n?|\n", cell)) > 1:
            first, *middle, last = lines
            widths = (len(row) - 1, place + first.count(mark))  # in separators; rows may lack their empty last cells
            whole = [line for line in middle if mark in line and line.count(mark) in widths]
            if last.count(mark) == place:  # so the closing quote stands in the same column of its row
                whole.append(last)
            if any(in_prose not in line for line in whole):
                return True
    return False


def read_columns(path: Input, *headers: str, quoted: bool = True, on_fault: OnFault = None) -> Rows:
    """The named columns of a file with a fixed format."""
    keys = list(map(header_key, headers))
    for table in read_tables(
        path, lambda row: set(keys) <= set(map(header_key, row)), ", ".join(headers), quoted, on_fault=on_fault
    ):
        places = [list(map(header_key, table.header)).index(key) for key in keys]
        for line, row in table.rows:
            yield line, [row[place].strip() for place in places]
