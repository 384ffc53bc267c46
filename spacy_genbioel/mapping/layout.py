"""A first pass over the sheet. It finds where the new columns go, and any fault before any cell is linked."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from ..core.errors import InputError
from ..core.tables import Table, header_key, holds_rows
from ..core.workbooks import MAX_COLUMNS, Uncomputed
from ..kb import Vocabulary
from .results import COLUMNS, KB_ID, MENTION
from .reviewed import Reviewed
from .sheets import Row, Sheet

# Only a number that a spreadsheet shows as it was written: not 007, 1.50, or twelve digits.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,10}|")
_NUMBER = re.compile(rf"{_WHOLE_NUMBER.pattern}|-?(?:0|[1-9][0-9]{{0,4}})\.[0-9]{{0,4}}[1-9]")


@dataclass
class Layout:
    names: tuple[str, ...] = COLUMNS
    places: tuple[int, ...] = ()
    is_refill: bool = False  # an earlier run added the columns
    rows: int = 0
    last_filled_row: int = 0
    width: int = 0  # of the widest row, before any column is added
    longest_cell: tuple[int, int] = (0, 0)  # its length and line
    numeric: set[int] = field(default_factory=set)  # a text file's columns that hold nothing but plain numbers
    oddities: dict[str, list[int]] = field(default_factory=dict)  # what is odd, its first line, and how often

    @property
    def final_width(self) -> int:
        return max(self.width, max(self.places) + 1)

    def note(self, oddity: str, row: Row) -> None:
        self.oddities.setdefault(oddity, [row.line, 0])[1] += 1


def _names(number: int) -> tuple[str, ...]:
    return tuple(f"{name}_{number}" for name in COLUMNS) if number > 1 else COLUMNS


def _earlier_sets(sheet: Sheet) -> tuple[dict[int, tuple[int, ...]], int]:
    """The places of each whole set of our columns that the sheet has, and the first number that is free."""
    keys = {header_key(cell): place for place, cell in enumerate(sheet.header)}
    sets = {}
    for number in count(1):
        places = tuple(keys[key] for key in map(header_key, _names(number)) if key in keys)
        if not places:
            break
        if len(places) == len(COLUMNS) and sheet.column not in places:
            sets[number] = places
    return sets, number


def _check_text_row(sheet: Sheet, table: Table, row: Row, layout: Layout) -> None:
    number = _WHOLE_NUMBER if sheet.delimiter[0] == ";" else _NUMBER  # there, 1.234 may be over a thousand
    layout.numeric -= {place for place in layout.numeric if not number.fullmatch(row.cell(place))}
    if any(map(str.strip, row.cells[len(sheet.header) :])):
        layout.note("more cells than the header; if a cell holds the separator, quote it", row)
    if '"' in row.text and holds_rows(table, row.cells):
        layout.note("a quoted cell that seems to hold whole rows, which are then not mapped; check its quotes", row)


def survey(sheet: Sheet, kb: Vocabulary, keeps_formulas: bool) -> Layout:
    layout = Layout(numeric=set(range(len(sheet.header))) if sheet.delimiter else set())
    table = Table(sheet.header, sheet.header_row, iter(()), sheet.delimiter)
    sets, free = _earlier_sets(sheet)
    reviewed, mentions, ids = Reviewed(kb), Counter[int](), Counter[int]()
    for layout.rows, row in enumerate(sheet.rows(), 1):
        layout.last_filled_row = layout.rows if row.cells else layout.last_filled_row
        layout.width = max(layout.width, len(row.cells))
        if (longest := max(map(len, row.cells), default=0)) > layout.longest_cell[0]:
            layout.longest_cell = longest, row.line
        if not sheet.is_body(layout.rows, row):
            continue
        if sheet.delimiter:
            _check_text_row(sheet, table, row, layout)
        elif Uncomputed in map(type, [row.cell(sheet.column)] if keeps_formulas else row.cells):
            layout.note("a formula with no saved result is read as blank; save the workbook from a spreadsheet", row)
        for number, places in sets.items():
            cells = tuple(map(row.cell, places))
            if mention := header_key(cells[MENTION]):
                mentions[number] += 1 if mention in header_key(row.cell(sheet.column)) else -1
            if cells[KB_ID].strip():
                ids[number] += 1 if reviewed.has_our_ids(cells) else -1
    # A set is refilled only if it is of this column and this vocabulary, as most of its mentions and ids show.
    fitting = [number for number in reversed(sets) if mentions[number] >= 0 and ids[number] >= 0]
    number = max(fitting, key=mentions.__getitem__, default=free)
    layout.is_refill, layout.names = bool(fitting), _names(number)
    layout.places = sets.get(number) or tuple(range(layout.width, layout.width + len(COLUMNS)))
    if layout.final_width > MAX_COLUMNS:
        raise InputError(f"with the new columns it would be over the limit of {MAX_COLUMNS:,}", sheet.source)
    return layout
