"""The sheets of an xlsx workbook as rows of text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from io import BytesIO
from typing import Any
from zipfile import ZipFile, is_zipfile

from .errors import InputError
from .files import Source, opened, plain_name

MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own limit

Rows = Iterator[tuple[int, list[str]]]


def is_workbook(source: Source) -> bool:
    suffix = plain_name(source).suffix
    return suffix == ".xlsx" or (not suffix and source.start().startswith(b"PK\x03\x04"))


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    """openpyxl has no error of its own: damage comes as whatever its zip, XML or number parsing raised."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError("the workbook is damaged; open it in a spreadsheet and save it again", source) from None


def _cell_text(cell: Any, source: Source) -> str:
    value = cell.value
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        if abs(value) >= 1e15:
            cause = f"cell {cell.coordinate} is a number of over 15 digits, which spreadsheets round; store it as text"
            raise InputError(cause, source, cell.row)
        # The format 000 shows 7 as 007.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def _rows(sheet: Any, source: Source) -> Rows:
    with _naming_damage(source):
        sheet.reset_dimensions()  # some programs record the wrong size
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if line > MAX_SHEET_ROWS:
                raise InputError(f"a sheet is over the limit of {MAX_SHEET_ROWS:,} rows; save it as CSV", source)
            yield line, [_cell_text(cell, source) for cell in cells]


def read_sheets(source: Source) -> list[Rows | None]:
    """Each sheet's rows with their numbers, or None for a hidden sheet."""
    from openpyxl.reader.excel import ExcelReader

    with opened(source) as stream:
        content = BytesIO(stream.read())
    with _naming_damage(source), warnings.catch_warnings(action="ignore"):  # they concern styles and extensions
        if not is_zipfile(content) or "[Content_Types].xml" not in ZipFile(content).namelist():
            raise InputError("is not an xlsx workbook, or is cut short or locked with a password", source)
        if sum(entry.file_size for entry in ZipFile(content).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"unpacks to over {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV", source)
        reader = ExcelReader(content, read_only=True, data_only=True)
        reader.read()
        if len(reader.wb.sheetnames) < len(reader.parser.sheets):  # openpyxl passes over a sheet whose part is lost
            raise LookupError
    return [_rows(sheet, source) if sheet.sheet_state == "visible" else None for sheet in reader.wb.worksheets]
