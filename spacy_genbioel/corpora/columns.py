"""Text from a spreadsheet's column."""

from collections import Counter
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.files import Source
from ..core.tables import header_key, read_tables
from .checking import Records
from .document import Document, Original
from .link_rows import is_link_header, read_link_rows

_TEXT_HEADERS = ("text", "note", "notetext", "notes", "abstract", "report", "body", "content", "sentence")
_ID_HEADERS = ("id", "docid", "documentid", "noteid", "pmid", "rowid")
FOR_TERMS = "For a column of terms, `genbioel map SHEET --column NAME` gives every row back with its concept"


@dataclass
class TableRow(Original):
    other_cells: int

    def extras(self) -> Counter[str]:
        return Counter({"cells of other columns": self.other_cells})


def _place(header: list[str], chosen: str | None, usual: tuple[str, ...]) -> int | None:
    keys = list(map(header_key, header))
    return next((keys.index(key) for key in ([header_key(chosen)] if chosen else usual) if key in keys), None)


def read_column(source: Source, name: str, text_column: str | None = None, id_column: str | None = None) -> Records:
    def is_header(row: list[str]) -> bool:
        has_id = not id_column or _place(row, id_column, ()) is not None
        return has_id and _place(row, text_column, _TEXT_HEADERS) is not None

    wanted = " and ".join(filter(None, [text_column or "a column named text (--text-column names another)", id_column]))
    faults: list[InputError] = []
    try:
        tables = read_tables(source, is_header, wanted, on_fault=faults.append)
    except InputError as error:
        raise InputError(f"{error}. {FOR_TERMS}") if wanted in str(error) and not text_column else error from None
    if not text_column and is_link_header(tables[0].header):
        yield from read_link_rows(source, [table for table in tables if is_link_header(table.header)], faults)
        return
    for number, table in enumerate(tables, 1):
        text_at = _place(table.header, text_column, _TEXT_HEADERS) or 0
        id_at, prefix = _place(table.header, id_column, _ID_HEADERS), f"{name}:{number}" if len(tables) > 1 else name
        for line, row in table.rows:
            yield from faults
            faults.clear()
            own_id = "" if id_at is None else row[id_at].strip()
            others = sum(bool(cell.strip()) for place, cell in enumerate(row) if place not in (text_at, id_at))
            yield Document(own_id or f"{prefix}:{line}", row[text_at], original=TableRow(others))
    yield from faults
