"""The sheets of an xlsx workbook as rows of text, in memory that does not grow with the rows.

openpyxl reads the workbook's list of sheets, and knows its formats. Its row reader keeps something of every row.
"""

import re
import warnings
import weakref
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache, cached_property
from io import BytesIO
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile, is_zipfile

lazy from openpyxl.reader.excel import ExcelReader
lazy from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
lazy from openpyxl.utils import get_column_letter
lazy from openpyxl.utils.datetime import from_excel

from .errors import InputError
from .files import Source, is_unicode, opened, plain_name
from .xml_parts import batches, listed, named, parse, prefix_of

MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own limit
MAX_COLUMNS = 16_384  # and so is this
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")

Rows = Iterator[tuple[int, list[str]]]


class Value(str):
    """A cell that holds a number, a date, a truth value or an error, rather than text."""


class LongNumber(Value):
    """A whole number of over 15 digits, which a spreadsheet has rounded."""


class Uncomputed(Value):
    """A formula that a program wrote and no spreadsheet has worked out, so that it reads as blank."""


class Worksheet(NamedTuple):
    title: str
    part: str
    is_visible: bool


def is_workbook(source: Source) -> bool:
    suffix = plain_name(source).suffix
    return suffix == ".xlsx" or (not suffix and source.start().startswith(b"PK\x03\x04"))


@contextmanager
def naming_damage(source: Source) -> Iterator[None]:
    """Damage comes as whatever the zip, XML or number parsing raised."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception:
        raise InputError("the workbook is damaged; open it in a spreadsheet and save it again", source) from None


def row_number(row: Element, previous: int) -> int:
    """Rows and cells need not say where they are: they then follow the previous one."""
    number = int(float(row.get("r", previous + 1)))
    if number <= previous:
        raise ValueError("the rows are out of order")
    return number


@cache
def _places() -> dict[str, int]:
    return {get_column_letter(place + 1): place for place in range(MAX_COLUMNS)}


def placed_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A row's cells, with their columns counted from 0."""
    place, places = -1, _places()
    for cell in named(row, "c"):
        letters = cell.get("r", "").rstrip("0123456789")
        place = places[letters.upper()] if letters else place + 1
        if place == MAX_COLUMNS:
            raise ValueError("no such column")
        yield place, cell


def _unescaped(text: str) -> str:
    """The format writes what XML cannot hold as `_x000B_`."""
    if "_x" not in text:
        return text
    return _ESCAPED.sub(lambda code: one if is_unicode(one := chr(int(code[1], 16))) else code[0], text)


def _string(item: Element) -> str:
    """Plain or formatted text, without its phonetic guide."""
    if len(item) == 1 and not len(item[0]):  # as nearly all are
        return _unescaped(item[0].text or "")
    runs = [item, *named(item, "r")]
    return _unescaped("".join(text.text or "" for run in runs for text in named(run, "t")))


class Workbook:
    """An open workbook. A pipe or a compressed file is first read into memory."""

    def __init__(self, source: Source, content: IO[bytes] | None = None) -> None:
        self.source = source
        if content is None and (Source(source.path).is_pipe or plain_name(source).name != source.name.lower()):
            with opened(source) as stream:
                content = BytesIO(stream.read())
        elif content is None:
            source.start()  # names a file that cannot be read
            content = source.path.open("rb")
        weakref.finalize(self, content.close)
        with naming_damage(source), warnings.catch_warnings(action="ignore"):  # they concern extensions
            if not is_zipfile(content) or "[Content_Types].xml" not in ZipFile(content).namelist():
                raise InputError("is not an xlsx workbook, or is cut short or locked with a password", source)
            reader = ExcelReader(content, keep_links=False)
            self.archive: ZipFile = reader.archive
            if sum(entry.file_size for entry in self.archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"unpacks to over {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV", source)
            reader.read_manifest()
            reader.read_workbook()
            self.main_part: str = reader.parser.workbook_part_name
            self._epoch = reader.wb.epoch
            self._parts = {one.Type.rpartition("/")[2]: one.target for one in reader.parser.rels.values()}
            self.sheets = [
                Worksheet(sheet.name, self.archive.getinfo(relation.target).filename, sheet.state == "visible")
                for sheet, relation in reader.parser.find_sheets()
                if relation.Type.endswith("/worksheet")
            ]

    def _part(self, kind: str) -> str | None:
        return self._parts[kind] if self._parts.get(kind) in self.archive.namelist() else None

    @property
    def styles_part(self) -> str | None:
        return self._part("styles")

    def tree(self, part: str) -> Element:
        with naming_damage(self.source), self.archive.open(part) as stream:
            return parse(stream, self.source)

    def row_batches(self, sheet: Worksheet) -> Iterator[tuple[Element, list[Element]]]:
        with naming_damage(self.source), self.archive.open(sheet.part) as stream:
            yield from batches(stream, self.source, "sheetData")

    @cached_property
    def _strings(self) -> tuple[bytearray, array[int]]:
        """The table of the workbook's distinct texts, end to end, which takes a fraction of a list's memory."""
        text, ends = bytearray(), array("q", [0])
        if part := self._part("sharedStrings"):
            with self.archive.open(part) as stream:
                for _, items in batches(stream, self.source):
                    for item in items:
                        text += _string(item).encode()
                        ends.append(len(text))
        return text, ends

    @cached_property
    def _formats(self) -> list[tuple[bool, bool, int]]:
        """Whether each style shows a date, whether a duration, and the digits that it pads to, as 000 does."""
        styles = self.tree(self.styles_part) if self.styles_part else Element("styleSheet")
        codes = BUILTIN_FORMATS | {
            int(one.attrib["numFmtId"]): one.get("formatCode") for one in listed(styles, "numFmts")
        }
        used = [codes.get(int(style.get("numFmtId", 0))) or "" for style in listed(styles, "cellXfs")]
        kinds = {
            code: (is_date_format(code), is_timedelta_format(code), len(code) * (set(code) == {"0"}))
            for code in set(used)
        }
        return [kinds[code] for code in used]

    def _number(self, written: str, style: int) -> Value:
        number = float(written)
        is_date, is_duration, digits = self._formats[style] if style < len(self._formats) else (False, False, 0)
        if is_date and 0 <= number < 2_958_466 - 1_462:  # a later one is past the year 9999
            moment = from_excel(number, self._epoch, is_duration)
            return Value(moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment)
        if abs(number) >= 1e15:
            return LongNumber(written)
        return Value(str(int(number)).zfill(digits) if number.is_integer() else number)

    def _cell_text(self, cell: Element, value_tag: str) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return _string(cell[0]) if len(cell) == 1 else "".join(map(_string, named(cell, "is")))
        written = ""
        for child in cell:
            if child.tag == value_tag:
                written = child.text or ""
        if kind == "str":
            return _unescaped(written)
        if not written:
            return Uncomputed() if named(cell, "f") else ""
        if kind == "s":
            text, ends = self._strings
            return text[ends[int(written)] : ends[int(written) + 1]].decode()
        if kind == "n":
            return self._number(written, int(cell.get("s") or 0))
        if kind == "b":
            return Value(written not in ("0", "false"))
        return Value(written.removesuffix("T00:00:00"))

    def rows(self, sheet: Worksheet) -> Rows:
        """Every row up to the last, each as far as its last value or formula. A formula gives its saved result."""
        number = 0
        with naming_damage(self.source):
            for _, batch in self.row_batches(sheet):
                for row in batch:
                    previous, number = number, row_number(row, number)
                    if number > MAX_SHEET_ROWS:
                        cause = f"a sheet is over the limit of {MAX_SHEET_ROWS:,} rows; save it as CSV"
                        raise InputError(cause, self.source)
                    yield from ((skipped, []) for skipped in range(previous + 1, number))
                    cells: list[str] = []
                    value_tag = prefix_of(row) + "v"
                    for place, cell in placed_cells(row):
                        if len(cell):
                            cells += [""] * (place + 1 - len(cells))
                            cells[place] = self._cell_text(cell, value_tag)
                    yield number, cells


def _without_long_numbers(rows: Rows, source: Source) -> Rows:
    for line, cells in rows:
        for place, cell in enumerate(cells, 1):
            if isinstance(cell, LongNumber):
                cause = "is a number of over 15 digits, which spreadsheets round; store it as text"
                raise InputError(f"cell {get_column_letter(place)}{line} {cause}", source, line)
        yield line, cells


def read_sheets(source: Source, long_numbers: bool = False) -> list[Rows | None]:
    """Each sheet's rows with their numbers, or None for a hidden sheet."""
    book = Workbook(source)
    sheets = [book.rows(sheet) if sheet.is_visible else None for sheet in book.sheets]
    return sheets if long_numbers else [rows and _without_long_numbers(rows, source) for rows in sheets]
