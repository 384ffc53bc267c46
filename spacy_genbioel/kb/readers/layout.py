"""How a table's layout is described, and the one reader of rows that follows such a description."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.errors import InputError
from ...core.files import Source
from ...core.tables import Table, header_key, holds_rows
from ..concept import KINDS, Concept
from .entries import LeftOut, Name, make_concept

_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
_OTHER_ROLES = ("id", "alt_id", "type", "definition", "parent", "xref")


@dataclass(frozen=True)
class Column:
    header: str | int  # or its place, from 0. A file need not have it
    role: str  # a name's kind, or one of `_OTHER_ROLES`
    split: str | Callable[[str], list[str]] | None = None  # what stands between the values in a cell
    prefix: str = ""  # written before each value, with a colon
    prefix_from: str = ""  # the column that holds the prefix
    clean: Callable[[str], str] | None = None
    role_from: tuple[str, Mapping[str, str]] | None = None  # a column, and the role for each pattern found in it


@dataclass(frozen=True)
class Layout:
    """Patterns are regular expressions, searched for in any letter case."""

    name: str
    header: tuple[str, ...]  # the columns that identify it; "a|b" is either
    columns: tuple[Column, ...]
    quoted: bool = True  # False where, between tabs, a quote is only text
    nulls: tuple[str, ...] = ()  # what stands for an empty cell
    retired: Mapping[str | int, str] = field(default_factory=dict)  # the pattern in a column that marks such a row
    comment: str = ""  # the pattern in the first cell of a row that is no data
    source: str = ""  # the column that `--source` filters by
    by_hand: bool = False  # so a row without a name is a mistake to point out

    def fits(self, keys: Container[str]) -> bool:
        """Whether a header with these `header_key`s is this layout's."""
        return all(any(header_key(name) in keys for name in either.split("|")) for either in self.header)


class _Placed(NamedTuple):
    """A column in one file, with the places of the columns that it depends on."""

    column: Column
    place: int
    prefix_place: int | None
    role_place: int | None


class _RowReader:
    def __init__(self, layout: Layout, header: list[str]) -> None:
        self._places = {header_key(name): place for place, name in reversed(list(enumerate(header)))}
        self._columns = [
            _Placed(column, place, self.place(column.prefix_from), self.place((column.role_from or ("",))[0]))
            for column in layout.columns
            if (place := self.place(column.header)) is not None
        ]
        self._nulls = {"", *layout.nulls}
        self._retired = [
            (place, re.compile(pattern, re.IGNORECASE))
            for name, pattern in layout.retired.items()
            if (place := self.place(name)) is not None
        ]

    def place(self, header: str | int) -> int | None:
        return header if isinstance(header, int) else self._places.get(header_key(header)) if header else None

    def is_retired(self, row: list[str]) -> bool:
        return any(pattern.search(row[place].strip()) for place, pattern in self._retired)

    def values(self, row: list[str]) -> tuple[list[Name], dict[str, list[str]]]:
        """A row's names, with the preferred one first, and its other values by role."""
        names: list[Name] = []
        others: dict[str, list[str]] = {role: [] for role in _OTHER_ROLES}
        for column, place, prefix_place, role_place in self._columns:
            if (cell := row[place].strip()) in self._nulls:
                continue
            role = column.role if role_place is None else _role(column, row[role_place].strip())
            values = _values(column, cell, column.prefix if prefix_place is None else row[prefix_place].strip())
            if role in KINDS:
                for value in values:
                    if role == "preferred" and not (names and names[0][1] == role):
                        names.insert(0, (value, role))
                    else:
                        names.append((value, "exact" if role == "preferred" else role))
            elif role:
                others[role] += values
        return names, others


def _role(column: Column, cell: str) -> str:
    roles = column.role_from[1] if column.role_from else {}
    return next((role for pattern, role in roles.items() if re.search(pattern, cell, re.IGNORECASE)), column.role)


def _values(column: Column, cell: str, prefix: str) -> list[str]:
    split = column.split
    parts = [cell] if split is None else cell.split(split) if isinstance(split, str) else split(cell)
    values = [" ".join(part.split()) for part in parts] if column.role != "id" else parts
    if column.clean:
        values = list(map(column.clean, values))
    if prefix:  # some makers' ids carry it already, as in CHEBI:15377
        return [value if value.startswith(f"{prefix}:") else f"{prefix}:{value}" for value in values if value]
    return list(filter(None, values))


def read_rows(
    source: Source, table: Table, layout: Layout, sources: tuple[str, ...], left_out: LeftOut
) -> Iterator[Concept]:
    """An entry for each row. The rows that give none are counted in `left_out`."""
    reader = _RowReader(layout, table.header)
    source_place, wanted = reader.place(layout.source), set(map(str.casefold, sources))
    for line, row in table.rows:
        if (layout.by_hand or not layout.quoted) and holds_rows(table, row):
            cause = 'a " opens a cell that takes in the next rows; if it is text, quote the cell and write it as ""'
            raise InputError(cause, source, line)
        if layout.comment and re.search(layout.comment, row[0].strip(), re.IGNORECASE):
            continue
        if wanted and source_place is not None and row[source_place].strip().casefold() not in wanted:
            continue
        if reader.is_retired(row):
            left_out["retired rows"] += 1
            continue
        names, values = reader.values(row)
        if not values["id"] or (not names and layout.by_hand):
            raise InputError(f"the row has no {'name' if values['id'] else 'id'}", source, line)
        if _ROUNDED_NUMBER.fullmatch(concept_id := values["id"][0]):
            cause = f"a spreadsheet rounded the id to {concept_id}; format that column as text and enter it again"
            raise InputError(cause, source, line)
        if not names:
            left_out["rows without a name"] += 1
            continue
        yield make_concept(
            concept_id,
            names,
            alt_ids=values["alt_id"],
            types=values["type"],
            definition=" ".join(values["definition"]),
            parents=values["parent"],
            xrefs=values["xref"],
        )
