"""The styles of the new cells, added after the workbook's own."""

from xml.etree.ElementTree import Element

from openpyxl.xml.constants import SHEET_MAIN_NS

from ...core.xml_parts import serialized
from ..results import Status
from .elements import add, section

_COLOURS = {Status.DOUBTFUL: "FFFFE2A8", Status.UNLINKED: "FFD9D9D9"}
_TEXT, _TWO_DECIMALS = 49, 2  # built-in formats. In a Text cell, a typed 007 stays 007.


def _index_of_last(group: Element) -> int:
    """Where the item just added is, or its equal from an earlier run, which then stands for it."""
    items = list(map(serialized, group))
    index = items.index(items[-1])
    if index < len(group) - 1:
        del group[-1]
    group.set("count", str(len(group)))
    return index


class Styles:
    """`text` and `score` give the number of a style for each status."""

    def __init__(self, root: Element | None) -> None:
        self.root = Element("styleSheet", xmlns=SHEET_MAIN_NS) if root is None else root
        for group, item in ("fonts", "font"), ("borders", "border"), ("cellStyleXfs", "xf"), ("cellXfs", "xf"):
            if not len(holder := section(self.root, group)):
                add(holder, item)
        if root is None:
            add(section(self.root, "cellStyles"), "cellStyle", name="Normal", xfId=0, builtinId=0)
        fills = section(self.root, "fills")
        for pattern in ("none", "gray125")[len(fills) :]:  # Excel takes the first two for these, whatever they are
            add(add(fills, "fill"), "patternFill", patternType=pattern)
        shades = {status: self._fill(colour) for status, colour in _COLOURS.items()}
        self.text = {status: self._style(_TEXT, shades.get(status, 0)) for status in Status}
        self.score = {status: self._style(_TWO_DECIMALS, shades.get(status, 0)) for status in Status}

    def _fill(self, colour: str) -> int:
        fills = section(self.root, "fills")
        add(add(add(fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=colour)
        return _index_of_last(fills)

    def _style(self, number_format: int, fill: int) -> str:
        styles = section(self.root, "cellXfs")
        applied = dict.fromkeys(("applyNumberFormat", "applyFill", "applyProtection"), 1)
        style = add(styles, "xf", numFmtId=number_format, fontId=0, fillId=fill, borderId=0, xfId=0, **applied)
        add(style, "protection", locked=0)  # a protected sheet can still be reviewed
        return str(_index_of_last(styles))
