"""A table's layout: a distributor's, or one told from its headers, with the columns that the user chose."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...core.errors import InputError
from ...core.files import Source
from ...core.tables import Table, header_key, read_tables
from ..concept import KINDS, Concept
from .distributors import LAYOUTS
from .entries import LeftOut
from .layout import Column, Layout, read_rows
from .options import ReadOptions

# The usual headers of each role that takes one column, likeliest first.
_SINGLE = {
    "id": "conceptid cui conceptcode termid classid code id identifier curie sctid ui hpoid meshid",
    "preferred": "canonicalname preferredname preferredterm preferredlabel preflabel conceptname name term termname "
    "label str display title description",
    "type": "type types semantictype semantictypes tui category",
    "definition": "definition definitions def description",
    "alt_id": "altid altids alternateid alternateids alternativeid alternativeids",
    "parent": "parentid parentids parentcode parentcodes parentconceptid parent parents isa broader",
    "xref": "xref xrefs dbxref dbxrefs crossreference crossreferences",
}
# Synonyms take every column that fits, and those may be numbered.
_SYNONYMS = {
    "exact": "synonym synonyms alias aliases altname altnames alternativenames alternatenames othernames "
    "altlabel altlabels exactsynonym exactsynonyms",
    "abbreviation": "abbreviation abbreviations acronym acronyms",
    **{kind: f"{kind}synonym {kind}synonyms" for kind in ("related", "broad", "narrow")},
}
_KIND_OF = {header: kind for kind, headers in _SYNONYMS.items() for header in headers.split()}
_GONE = "obsolete|deprecated|retired|inactive"
_RETIRED = {
    **dict.fromkeys(("obsolete", "isobsolete", "deprecated", "retired", "inactive"), f"^(?:true|yes|y|1|x|{_GONE})$"),
    **dict.fromkeys(("active", "isactive", "status"), f"^(?:false|no|n|0|{_GONE})$"),
}
_UP_TO_SEMICOLON = re.compile(r"(?:[^;(]++|\([^()]*+\)|\()++")  # but not the one in "t(9;22)"

Chosen = dict[str, tuple[str, ...]]


def _split_names(cell: str) -> list[str]:
    return re.split(r"[|\n]", cell) if "|" in cell or "\n" in cell else _UP_TO_SEMICOLON.findall(cell)


def _split_ids(cell: str) -> list[str]:
    return re.split(r"[|\n;,]", cell)


def _column(place: int, role: str, separator: str | None) -> Column:
    if role in ("id", "preferred", "definition"):
        return Column(place, role)
    return Column(place, role, _split_ids if role in ("parent", "xref") else separator or _split_names)


def _chosen(options: ReadOptions) -> Chosen:
    single = {
        "id": options.id_column,
        "preferred": options.name_column,
        "type": options.type_column,
        "definition": options.definition_column,
        "parent": options.parent_column,
    }
    chosen: Chosen = {role: (column,) for role, column in single.items() if column}
    return chosen | {"exact": options.synonym_columns} if options.synonym_columns else chosen


def _places(keys: list[str], column: str) -> list[int]:
    if column.isdecimal():
        return [int(column) - 1] if 0 < int(column) <= len(keys) else []
    wanted = header_key(column)
    return [place for place, key in enumerate(keys) if key == wanted]


def _usual_roles(keys: list[str], chosen: Chosen, taken: set[int]) -> list[tuple[int, str]]:
    roles: dict[int, str] = {}
    for role, usual in _SINGLE.items():
        if role not in chosen:
            free = {key for place, key in enumerate(keys) if place not in taken and place not in roles}
            best = next((header for header in usual.split() if header in free), None)
            roles.update((place, role) for place, key in enumerate(keys) if key == best and place not in taken)
    if "exact" not in chosen:
        kinds = ((place, _KIND_OF.get(key.rstrip("0123456789"))) for place, key in enumerate(keys))
        roles.update((place, kind) for place, kind in kinds if kind and place not in taken)
    return list(roles.items())


def _layout(header: list[str], options: ReadOptions) -> Layout | None:
    """The layout of a table with this header, or None if it is no header."""
    keys, chosen = list(map(header_key, header)), _chosen(options)
    roles = []
    for role, names in chosen.items():
        for name in names:
            if not (places := _places(keys, name)):
                return None
            for place in places:
                roles.append((place, _KIND_OF.get(keys[place], role) if role == "exact" else role))
    if known := next((layout for layout in LAYOUTS if layout.fits(keys)), None):
        kept = [column for column in known.columns if column.role in KINDS or column.role not in chosen]
        return replace(known, columns=(*(_column(*role, options.separator) for role in roles), *kept))
    roles += _usual_roles(keys, chosen, {place for place, _ in roles})
    found = {role for _, role in roles}
    if "id" not in found or found.isdisjoint(KINDS):
        return None
    columns = [_column(*role, options.separator) for role in roles]
    if "preferred" not in found:  # so the first synonym names the concept
        first = next(number for number, column in enumerate(columns) if column.role in KINDS)
        columns[first] = replace(columns[first], role="preferred")
    retired: dict[str | int, str] = {place: _RETIRED[key] for place, key in enumerate(keys) if key in _RETIRED}
    return Layout("table", (), tuple(columns), retired=retired, by_hand=True)


def _with_first_row(table: Table, options: ReadOptions) -> Table:
    """Where columns are chosen by number, what was taken for a header may be the first row."""
    by_number = all((column or "").isdecimal() for column in (options.id_column, options.name_column))
    if by_number and not _layout(table.header, ReadOptions()):
        return table._replace(rows=chain([(table.line, table.header)], table.rows))
    return table


def read_table(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    def is_quoted(header: list[str]) -> bool:
        layout = _layout(header, options)
        return layout is None or layout.quoted

    wanted = ", ".join(chain(*_chosen(options).values()))
    if not (options.id_column and options.name_column):
        wanted += " as well as " * bool(wanted) + (
            "an id column (id, code, CUI…) and a name column (name, term, label…), which `genbioel kb build "
            "--id-column … --name-column …` can also name,"
        )
    for table in read_tables(source, lambda row: bool(_layout(row, options)), wanted, is_quoted, left_out):
        layout = _layout(table.header, options)
        assert layout is not None
        if sum(column.role == "id" for column in layout.columns) > 1:
            cause = "two columns have the id's header; choose one by number with --id-column"
            raise InputError(cause, source, table.line)
        yield from read_rows(source, _with_first_row(table, options), layout, options.sources, left_out)
