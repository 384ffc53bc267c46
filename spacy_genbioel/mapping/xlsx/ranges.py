"""What a worksheet says about whole columns, which must take in the new ones."""

from xml.etree.ElementTree import Element

from openpyxl.utils import range_boundaries

from ...core.xml_parts import listed, named
from ..layout import Layout
from ..results import VERDICT
from .elements import add, reference, section

_WIDTHS = (30, 14, 32, 8, 50, 12)
_VERDICTS = '"accept,reject,no mention"'


def set_size(root: Element, layout: Layout) -> None:
    last = reference(layout.final_width - 1, layout.rows)
    section(root, "dimension").set("ref", f"A1:{last}")


def set_widths(root: Element, layout: Layout) -> None:
    """One `col` can cover, and hide, every column after the last, so it is cut where the new ones are."""
    first, last = layout.places[0] + 1, layout.places[-1] + 1
    old, columns = listed(root, "cols"), section(root, "cols")
    del columns[:]
    for column in old:
        low, high = int(column.attrib["min"]), int(column.attrib["max"])
        for start, end in (low, min(high, first - 1)), (max(low, last + 1), high):
            if start <= end:
                columns.append(Element(column.tag, column.attrib | {"min": str(start), "max": str(end)}))
    for number, width in enumerate(_WIDTHS, first):
        add(columns, "col", min=number, max=number, width=width, customWidth=1)
    columns[:] = sorted(columns, key=lambda column: int(column.attrib["min"]))


def offer_verdicts(root: Element, layout: Layout, header_row: int) -> None:
    if layout.rows > header_row:
        place, rules = layout.places[VERDICT], section(root, "dataValidations")
        cells = f"{reference(place, header_row + 1)}:{reference(place, layout.rows)}"
        rule = add(rules, "dataValidation", type="list", allowBlank=1, showErrorMessage=1, sqref=cells)
        add(rule, "formula1").text = _VERDICTS
        rules.set("count", str(len(rules)))


def _widen(element: Element, layout: Layout, header_row: int) -> bool:
    left, top, right, bottom = range_boundaries(element.attrib["ref"])
    if is_ours := bool(left and bottom and top == header_row and right <= layout.places[-1]):
        element.set("ref", f"{reference(left - 1, top)}:{reference(layout.places[-1], bottom)}")
    return is_ours


def widen_filter(root: Element, layout: Layout, header_row: int) -> None:
    """Sorting by a filter moves only the filter's columns, which would part the rows from their links."""
    for element in named(root, "autoFilter"):
        _widen(element, layout, header_row)


def widen_table(table: Element, layout: Layout, header_row: int) -> bool:
    """The same for an Excel table that the new columns adjoin. One that a query fills has the query's columns."""
    is_plain = table.get("tableType", "worksheet") == "worksheet" and table.get("headerRowCount") != "0"
    adjoins = range_boundaries(table.attrib["ref"])[2] == layout.places[0]
    if not (is_plain and adjoins and _widen(table, layout, header_row)):
        return False
    widen_filter(table, layout, header_row)
    [columns] = named(table, "tableColumns")
    for number, name in enumerate(layout.names, max(int(column.attrib["id"]) for column in columns) + 1):
        add(columns, "tableColumn", id=number, name=name)
    columns.set("count", str(len(columns)))
    return True
