"""A spreadsheet's vocabulary: a name in each row, or a concept in each row with its synonyms in a cell."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ...core.errors import InputError
from ...core.tables import Table, header_key, read_tables
from ..concept import Concept
from .options import ReadOptions

# For each role, the usual headers, likeliest first. Synonyms take every column that fits.
_HEADERS = {
    "id": "conceptid cui conceptcode termid classid code id identifier curie sctid ui hpoid meshid",
    "name": "canonicalname preferredname preferredterm preferredlabel preflabel conceptname name term termname "
    "label str display title description",
    "synonym": "synonym synonyms alias aliases altname altnames alternativenames alternatenames othernames "
    "altlabel altlabels abbreviation abbreviations exactsynonyms",
    "type": "type types semantictype semantictypes tui category",
    "definition": "definition definitions def description",
    "alt_id": "altid altids alternateid alternateids alternativeid alternativeids",
    "obsolete": "obsolete isobsolete deprecated retired inactive",
    "active": "active isactive status",
}
_YES = {"true", "yes", "y", "1", "x", "obsolete", "deprecated", "retired", "inactive"}
_NO = {"false", "no", "n", "0", "obsolete", "deprecated", "retired", "inactive"}
_SEMICOLON = re.compile(r";(?![^()]*\))")  # but not the one in "t(9;22)"
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")

Columns = dict[str, list[int]]


def _chosen(options: ReadOptions) -> dict[str, str]:
    return {role: column for role in _HEADERS if (column := getattr(options, f"{role}_column", None))}


def _find_columns(header: list[str], chosen: dict[str, str]) -> Columns:
    keys = list(map(header_key, header))
    columns: Columns = {}
    for role, column in chosen.items():
        places = (
            [int(column) - 1] if column.isdecimal() else [p for p, key in enumerate(keys) if key == header_key(column)]
        )
        columns[role] = [place for place in places if 0 <= place < len(keys)]
    for role, usual in _HEADERS.items():
        if role not in chosen:
            taken = {place for places in columns.values() for place in places}
            stems = [key.rstrip("0123456789") if role == "synonym" else key for key in keys]
            places = [p for name in usual.split() for p, key in enumerate(stems) if key == name and p not in taken]
            columns[role] = sorted(places) if role == "synonym" else [p for p in places if keys[p] == keys[places[0]]]
    return columns


def _split(cell: str, separator: str | None) -> list[str]:
    if separator:
        parts = cell.split(separator)
    else:
        parts = re.split(r"[|\n]", cell) if "|" in cell or "\n" in cell else _SEMICOLON.split(cell)
    return [" ".join(part.split()) for part in parts if part.strip()]


def _concepts(path: Path, table: Table, options: ReadOptions) -> Iterator[Concept]:
    chosen = _chosen(options)
    columns = _find_columns(table.header, chosen)
    if len(columns["id"]) > 1:
        raise InputError("two columns have the id's header; choose one by number with --id-column", path, table.line)
    rows = table.rows
    if all(chosen.get(role, "").isdecimal() for role in ("id", "name")) and not _is_header(table.header, {}):
        rows = chain([(table.line, table.header)], rows)  # a file without a header
    for line, row in rows:
        cells = {
            role: [row[place].strip() for place in places if row[place].strip()] for role, places in columns.items()
        }
        if _YES.intersection(map(str.lower, cells["obsolete"])) or _NO.intersection(map(str.lower, cells["active"])):
            continue
        synonyms, types, alt_ids = (
            tuple(part for cell in cells[role] for part in _split(cell, options.separator))
            for role in ("synonym", "type", "alt_id")
        )
        names = (*(" ".join(name.split()) for name in cells["name"]), *synonyms)
        if not cells["id"] or not names:
            raise InputError(f"the row has no {'name' if cells['id'] else 'id'}", path, line)
        if _ROUNDED_NUMBER.fullmatch(cells["id"][0]):
            cause = f"a spreadsheet rounded the id to {cells['id'][0]}; format that column as text and enter it again"
            raise InputError(cause, path, line)
        yield Concept(cells["id"][0], names, alt_ids, types, " ".join(cells["definition"]))


def _is_header(row: list[str], chosen: dict[str, str]) -> bool:
    columns = _find_columns(row, chosen)
    return all(columns[role] for role in ("id", *chosen)) and bool(columns["name"] or columns["synonym"])


def read_table(path: Path, options: ReadOptions) -> Iterator[Concept]:
    chosen = _chosen(options)
    wanted = ", ".join(chosen.values()) or (
        "an id column (id, code, CUI…) and a name column (name, term, label…), which `genbioel kb build "
        "--id-column … --name-column …` can also name,"
    )
    for table in read_tables(path, lambda row: _is_header(row, chosen), wanted):
        yield from _concepts(path, table, options)
