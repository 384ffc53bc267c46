"""Putting cells into a worksheet's XML as it streams past."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from ...core.workbooks import Workbook, Worksheet, naming_damage, placed_cells, row_number
from ...core.xml_parts import DECLARATION, named, prefix_of, serialized, tags
from ..layout import Layout
from ..results import SCORE, Status
from ..rows import MappedRow
from ..sheets import Sheet
from . import ranges
from .elements import new_cell, reference
from .styles import Styles

_SCORE = re.compile(r"[01](\.[0-9]+)?")

Filler = Callable[[Element, MappedRow], None]


def _filler(sheet: Sheet, layout: Layout, styles: Styles) -> Filler:
    """What puts a row's new cells into its element, and a text file's own cells too."""

    def fill(element: Element, mapped: MappedRow) -> None:
        number, row, added, result = mapped
        prefix, cells = prefix_of(element), dict(placed_cells(element))
        header_style = cells[sheet.column].get("s", "0") if sheet.column in cells else "0"
        for place, text in enumerate(row.cells if sheet.delimiter else ()):
            is_number = bool(result) and place in layout.numeric
            style = header_style if number == sheet.header_row else "0" if is_number else styles.text[Status.LINKED]
            if text:
                cells[place] = new_cell(prefix, reference(place, number), text, style, is_number)
        for column, (place, text) in enumerate(zip(layout.places, added if row.cells else (), strict=False)):
            if place in cells and (named(cells[place], "f") or not result) and layout.is_refill:
                continue  # a reviewer's formula, or the header
            style = (styles.score if column == SCORE else styles.text)[result.status] if result else header_style
            is_number = column == SCORE and bool(_SCORE.fullmatch(text))
            cells[place] = new_cell(prefix, reference(place, number), text, style, is_number)
        element[:] = [*(cells[place] for place in sorted(cells)), *named(element, "extLst")]
        element.set("r", str(number))
        element.attrib.pop("spans", None)  # a hint of the row's width

    return fill


def _filled_rows(old: Iterator[Element], rows: Iterator[MappedRow], prefix: str, fill: Filler) -> Iterator[Element]:
    """`rows` has every row of the sheet, and `old` has those that are in its XML."""
    waiting = next(old, None)
    for mapped in rows:
        element = Element(prefix + "row")
        if waiting is not None and row_number(waiting, mapped.number - 1) == mapped.number:
            element, waiting = waiting, next(old, None)
        elif not mapped.row.cells:
            continue
        fill(element, mapped)
        yield element


def worksheet_xml(
    book: Workbook, worksheet: Worksheet, sheet: Sheet, layout: Layout, styles: Styles, rows: Iterator[MappedRow]
) -> Iterator[bytes]:
    batches, is_new = book.row_batches(worksheet), not (layout.is_refill and sheet.worksheet)
    root, first = next(batches)
    with naming_damage(book.source):
        [data] = named(root, "sheetData")
        ranges.set_size(root, layout)
        if is_new:
            ranges.set_widths(root, layout)
        head = b"".join(map(serialized, root[: list(root).index(data)]))
    yield DECLARATION + tags(root)[0] + head + tags(data)[0]
    old = chain(first, (row for _, batch in batches for row in batch))
    for element in _filled_rows(old, rows, prefix_of(root), _filler(sheet, layout, styles)):
        with naming_damage(book.source):
            xml = serialized(element)
        yield xml
    with naming_damage(book.source):
        if is_new:
            ranges.offer_verdicts(root, layout, sheet.header_row)
            ranges.widen_filter(root, layout, sheet.header_row)
        tail = b"".join(map(serialized, root[list(root).index(data) + 1 :]))
    yield tags(data)[1] + tail + tags(root)[1]
