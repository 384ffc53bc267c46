"""Copying a workbook part by part. A text file's rows go into an empty one."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import ARC_CONTENT_TYPES, ARC_STYLE, REL_NS, STYLES_TYPE

from ...core.errors import InputError
from ...core.workbooks import MAX_SHEET_ROWS, MAX_WORKBOOK_BYTES, Workbook, Worksheet, naming_damage
from ...core.xml_parts import DECLARATION, serialized
from ..layout import Layout
from ..rows import MappedRow
from ..sheets import Sheet
from .elements import add, reference
from .ranges import widen_table
from .styles import Styles
from .worksheet import worksheet_xml

MAX_CELL_CHARS = 32_767  # Excel's own limit
_CHUNK_BYTES = 1 << 20


def check_fits(sheet: Sheet, layout: Layout) -> None:
    length, line = layout.longest_cell
    if layout.rows > MAX_SHEET_ROWS:
        raise InputError(f"has over the {MAX_SHEET_ROWS:,} rows that xlsx holds; write CSV", sheet.source)
    if length > MAX_CELL_CHARS and not sheet.worksheet:
        raise InputError(
            f"a cell has over the {MAX_CELL_CHARS:,} characters that xlsx holds; write CSV", sheet.source, line
        )


def _empty_workbook(sheet: Sheet, layout: Layout) -> tuple[Workbook, Worksheet]:
    """With a header that stays in view, and a filter. It holds none of the user's text."""
    book, content = openpyxl.Workbook(), BytesIO()
    empty = book.active
    empty.cell(sheet.header_row, sheet.column + 1).font = Font(name="Calibri", size=11, bold=True)
    empty.column_dimensions[get_column_letter(sheet.column + 1)].width = 36
    empty.freeze_panes = reference(0, sheet.header_row + 1)
    last = reference(layout.final_width - 1, layout.rows)
    empty.auto_filter.ref = f"{reference(0, sheet.header_row)}:{last}"
    book.save(content)
    opened = Workbook(sheet.source, content)
    return opened, opened.sheets[0]


def _styles_parts(book: Workbook, styles: Styles) -> dict[str, Element]:
    """A workbook that some program wrote may have no styles, and then gets a new part."""
    if book.styles_part:
        return {book.styles_part: styles.root}
    relations_part = get_rels_path(book.main_part)
    types, relations = book.tree(ARC_CONTENT_TYPES), book.tree(relations_part)
    types[:] = [one for one in types if one.get("ContentType") != STYLES_TYPE]
    relations[:] = [one for one in relations if not one.get("Type", "").endswith("/styles")]
    add(types, "Override", PartName=f"/{ARC_STYLE}", ContentType=STYLES_TYPE)
    add(relations, "Relationship", Id="addedStyles", Type=f"{REL_NS}/styles", Target=f"/{ARC_STYLE}")
    return {ARC_STYLE: styles.root, ARC_CONTENT_TYPES: types, relations_part: relations}


def _widened_tables(book: Workbook, worksheet: Worksheet, layout: Layout, header_row: int) -> dict[str, Element]:
    if layout.is_refill or (relations := get_rels_path(worksheet.part)) not in book.archive.namelist():
        return {}
    parts = (one.target for one in get_dependents(book.archive, relations) if one.Type.endswith("/table"))
    return {part: table for part in parts if widen_table(table := book.tree(part), layout, header_row)}


def _chunks(book: Workbook, part: str) -> Iterator[bytes]:
    with naming_damage(book.source), book.archive.open(part) as stream:
        yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")


def write_workbook(sheet: Sheet, layout: Layout, rows: Iterator[MappedRow], stream: IO[bytes]) -> None:
    book, worksheet = sheet.worksheet or _empty_workbook(sheet, layout)
    with naming_damage(book.source):
        styles = Styles(book.tree(book.styles_part) if book.styles_part else None)
        trees = _styles_parts(book, styles) | _widened_tables(book, worksheet, layout, sheet.header_row)
        changed: dict[str, Iterable[bytes]] = {part: [DECLARATION, serialized(tree)] for part, tree in trees.items()}
    changed[worksheet.part] = worksheet_xml(book, worksheet, sheet, layout, styles, rows)
    size = 0
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for part in dict.fromkeys([*book.archive.namelist(), *changed]):
            with archive.open(part, "w") as out:
                for chunk in changed.get(part) or _chunks(book, part):
                    if (size := size + out.write(chunk)) > MAX_WORKBOOK_BYTES:
                        cause = f"as xlsx it would unpack to over {MAX_WORKBOOK_BYTES:,} bytes; write CSV"
                        raise InputError(cause, sheet.source)
