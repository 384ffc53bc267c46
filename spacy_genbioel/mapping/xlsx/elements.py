"""Making a worksheet's elements, in the order that Excel insists on."""

import re
from xml.etree.ElementTree import Element, SubElement

from openpyxl.utils import get_column_letter

from ...core.xml_parts import named, prefix_of

# Each part's children as far as the last that we add, from the format's schema (ECMA-376, CT_Worksheet, CT_Stylesheet).
_ORDER = """
sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges scenarios
autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting dataValidations
numFmts fonts fills borders cellStyleXfs cellXfs cellStyles
""".split()
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def add(parent: Element, name: str, /, **attributes: object) -> Element:
    return SubElement(parent, prefix_of(parent) + name, {key: str(value) for key, value in attributes.items()})


def section(root: Element, name: str) -> Element:
    """The root's child of this name, which is made if there is none."""
    if found := named(root, name):
        return found[0]
    earlier = {prefix_of(root) + one for one in _ORDER[: _ORDER.index(name)]}
    place = max((place for place, child in enumerate(root, 1) if child.tag in earlier), default=0)
    root.insert(place, child := Element(prefix_of(root) + name))
    return child


def reference(place: int, row: int) -> str:
    return f"{get_column_letter(place + 1)}{row}"


def new_cell(prefix: str, at: str, text: str, style: str, is_number: bool) -> Element:
    """Text goes in as a string, which no spreadsheet runs, whatever it starts with."""
    cell = Element(prefix + "c", r=at, s=style)
    if text and is_number:
        SubElement(cell, prefix + "v").text = text
    elif text:
        cell.set("t", "inlineStr")
        string = SubElement(SubElement(cell, prefix + "is"), prefix + "t")
        string.text = _NEEDS_ESCAPE.sub(lambda one: f"_x{ord(one[0]):04X}_", text)
        if text != text.strip():
            string.set("xml:space", "preserve")
    return cell
