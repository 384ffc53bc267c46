"""Each row of a sheet with the cells that are added to it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..core.errors import InputError
from .cells import CellMapper
from .layout import Layout
from .results import Result, Status
from .reviewed import Reviewed
from .sheets import Row, Sheet

_BATCH_ROWS = 5_000
_BATCH_SIZE = 2_000_000  # cells and characters, since a row can be of any width


class MappedRow(NamedTuple):
    number: int
    row: Row
    added: tuple[str, ...]  # none above the header
    result: Result | None  # None for the header, and above it


def _batches(sheet: Sheet) -> Iterator[list[tuple[int, Row]]]:
    batch, size = [], 0
    for number, row in enumerate(sheet.rows(), 1):
        batch.append((number, row))
        size += len(row.cells) + sum(map(len, row.cells))
        if len(batch) == _BATCH_ROWS or size > _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    yield batch


def _decided(row: Row, layout: Layout, reviewed: Reviewed) -> Result | None:
    if not layout.is_refill:
        return None
    cells = tuple(map(row.cell, layout.places))
    try:
        return reviewed.result(cells)
    except InputError as fault:
        layout.note(f"the review is left as it is, but cannot be followed: {fault}", row)
        return Result(Status.REVIEWED, kept=cells)


def mapped_rows(sheet: Sheet, layout: Layout, mapper: CellMapper, counts: Counter[Status]) -> Iterator[MappedRow]:
    names = tuple(sheet.header[place] for place in layout.places) if layout.is_refill else layout.names
    reviewed = Reviewed(mapper.linker.kb)
    for batch in _batches(sheet):
        kept = {number: _decided(row, layout, reviewed) for number, row in batch if sheet.is_body(number, row)}
        results = mapper([row.cell(sheet.column) for number, row in batch if kept.get(number, True) is None])
        for number, row in batch:
            if number not in kept:
                yield MappedRow(number, row, names if number >= sheet.header_row else (), None)
                continue
            result = kept[number] or results[row.cell(sheet.column)]
            counts[result.status] += any(row.cells)
            yield MappedRow(number, row, result.cells, result)
