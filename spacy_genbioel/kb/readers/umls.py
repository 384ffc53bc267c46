"""The UMLS Metathesaurus and RxNorm: their table of names, with the other tables that are present."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.files import Input, Source
from ..concept import Concept
from .entries import LeftOut, former_ids, make_concept, sole_successors
from .options import ReadOptions
from .rrf import rrf_rows, rrf_tables

_SUPPRESSED = {"O", "E", "Y"}
_SHORT_FORMS = {"AA", "AB", "ACR", "MTH_ACR"}  # term types
_RXNORM_SYNONYMS = {"SY", "TMSY", "PSN", "ET"}  # RxNorm's other term types are its own name for the concept
_RXNORM_PARENT = {"inverse_isa", "has_tradename", "has_form"}  # so a brand and a salt lie under their ingredient

# MedMentions' subset (Mohan and Li, 2019): 21 semantic types with their descendants, from 18 sources.
_ST21PV_TYPES = (
    "T005 T007 T017 T022 T031 T033 T037 T038 T058 T062 T074 T082 T091 T092 T097 T098 T103 T168 T170 T201 T204"
)
_ST21PV_SOURCES = "CPT FMA GO HGNC HPO ICD10 ICD10CM ICD9CM MDR MSH MTH NCBI NCI NDDF NDFRT OMIM RXNORM SNOMEDCT_US"
_ST21PV_BRANCHES = (
    "A1.1.4 A1.1.2 A1.2 A2.1.4.1 A1.4.2 A2.2 B2.3 B2.2.1 B1.3.1 B1.3.2 A1.3.1 A2.1.5 A2.6.1 A2.7 A2.9.1 "
    "A2.9.2 A1.4.1 A1.4.3 A2.4 A2.3.1 A1.1.3"
)


Tables = Mapping[str, Sequence[Input]]


def umls_files(path: Path) -> list[Path]:
    return [file for parts in rrf_tables(path).values() for file in parts]


def _rows(tables: Tables, table: str, holding: str = "") -> Iterator[list[str]]:
    return rrf_rows(table, tables.get(table, ()), holding)


def _read_types(tables: Tables, wanted: set[str]) -> tuple[dict[str, tuple[str, ...]], set[str]]:
    """Each concept's types, and the concepts that have a wanted one."""
    if wanted and "sty" not in tables:
        raise InputError("a filter by semantic type needs MRSTY.RRF beside this file", tables["conso"][0])
    branches = tuple(f"{branch}." for branch in _ST21PV_BRANCHES.split()) if "ST21PV" in wanted else ()
    wanted = wanted | set(_ST21PV_TYPES.split() if branches else ())
    types, allowed = defaultdict(list), set()
    for cui, type_id, tree_number, *_ in _rows(tables, "sty"):
        types[sys.intern(cui)].append(sys.intern(type_id))
        if type_id in wanted or tree_number.startswith(branches):
            allowed.add(sys.intern(cui))
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    return {cui: shared.setdefault(tuple(own), tuple(own)) for cui, own in types.items()}, allowed


def _read_ranks(tables: Tables) -> dict[tuple[str, str], int]:
    """MRRANK's precedence of each source's term types: the higher names a concept."""
    ranks = {(source.upper(), kind): rank for rank, source, kind, *_ in _rows(tables, "rank")}
    if not all(rank.isdecimal() and len(rank) < 10 for rank in ranks.values()):
        raise InputError("a rank is not a number", tables["rank"][0])
    return {key: int(rank) for key, rank in ranks.items()}


def _precedence(row: list[str], rank: int) -> int:
    """English first; then MRRANK's order, or RxNorm's own name; then the preferred term, its form and its atom."""
    if row[0].isdecimal():  # an RXCUI
        rank = 2 * (row[11] == "RXNORM") + (row[12] not in _RXNORM_SYNONYMS)
    return ((row[1] == "ENG") << 40) + (rank << 3) + 4 * (row[2] == "P") + 2 * (row[4] == "PF") + (row[6] == "Y")


class _Entry:
    """What is known of one concept so far. There are millions, so it is kept small."""

    __slots__ = ("best", "names", "precedence", "short_forms", "xrefs")

    def __init__(self) -> None:
        self.best, self.precedence = "", -1
        self.names: list[str] = []
        self.short_forms: list[str] | None = None
        self.xrefs: list[str] = []

    def add(self, name: str, row: list[str], precedence: int) -> None:
        if precedence > self.precedence:
            self.best, self.precedence = name, precedence
        # Repeats stand close together. Dropping them here saves memory; `make_concept` drops the rest.
        if row[12] in _SHORT_FORMS:
            self.short_forms = self.short_forms or []
            self.short_forms.append(name)
        elif name not in self.names[-8:]:
            self.names.append(name)
        if row[13] not in ("", "NOCODE") and (xref := _xref(row[11], row[13])) not in self.xrefs[-8:]:
            self.xrefs.append(xref)

    def kinds(self) -> Iterator[tuple[str, str]]:
        yield self.best, "preferred"
        yield from ((name, "exact") for name in self.names)
        yield from ((name, "abbreviation") for name in self.short_forms or ())


def _xref(source: str, code: str) -> str:
    return code if code.startswith(f"{source}:") else f"{source}:{code}"  # GO's and HGNC's codes carry their prefix


def _parent_pairs(tables: Tables, sources: set[str], is_rxnorm: bool) -> Iterator[tuple[str, str]]:
    """(child, parent) from MRREL, where a row says what its second concept is to its first."""
    for row in _rows(tables, "rel", "|RXNORM|" if is_rxnorm else "|PAR|"):
        is_parent = row[7] in _RXNORM_PARENT if is_rxnorm else row[3] == "PAR"
        if is_parent and row[14] not in _SUPPRESSED and (not sources or row[10].upper() in sources):
            yield row[0], row[4]


def _children_of_atoms(tables: Tables, sources: set[str]) -> dict[str, set[str]]:
    """MRHIER names a parent by its atom."""
    children = defaultdict(set)
    for cui, _, _, parent_atom, source, *_ in _rows(tables, "hier"):
        if parent_atom and (not sources or source.upper() in sources):
            children[parent_atom].add(sys.intern(cui))
    return children


def read_umls(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    tables: Tables = {"conso": [source]} if source.is_pipe else rrf_tables(source.path)
    wanted_types, sources, languages = (
        set(map(str.upper, values)) for values in (options.semantic_types, options.sources, options.languages)
    )
    if "ST21PV" in wanted_types and not sources:
        sources = set(_ST21PV_SOURCES.split())
    types, allowed = _read_types(tables, wanted_types)
    ranks, children = _read_ranks(tables), _children_of_atoms(tables, sources)
    codes_of = (options.codes_of or "").upper()

    entries: dict[str, _Entry] = defaultdict(_Entry)
    codes, parents, suppressed = defaultdict(list), defaultdict(list), 0
    for row in _rows(tables, "conso"):
        cui, origin, name = sys.intern(row[0].strip()), row[11].upper(), row[14].strip()
        if origin == codes_of and row[13] != "NOCODE":
            codes[cui].append(row[13])
        for child in children.pop(row[7], ()):
            parents[child].append(cui)
        if (sources and origin not in sources) or (languages and row[1] not in languages):
            continue
        if row[16] in _SUPPRESSED or not name:
            suppressed += 1
        elif not wanted_types or cui in allowed:
            entries[cui].add(name, row, _precedence(row, ranks.get((origin, row[12]), 0)))

    for child, parent in _parent_pairs(tables, sources, is_rxnorm=next(iter(entries), "").isdecimal()):
        if child in entries and parent not in parents[sys.intern(child)][-8:]:
            parents[child].append(sys.intern(parent))
    definitions: dict[str, str] = {}
    for cui, _, _, _, origin, definition, suppress, *_ in _rows(tables, "def"):
        if cui in entries and suppress not in _SUPPRESSED and (not sources or origin.upper() in sources):
            definitions.setdefault(cui, definition)
    merged = sole_successors((row[0], row[5]) for row in _rows(tables, "cui", "|SY|") if row[2] == "SY")
    former = former_ids(merged, entries)

    blank = _Entry()
    for cui, entry in entries.items():
        entries[cui] = blank  # frees its lists, and still answers whether a parent is in the vocabulary
        yield make_concept(
            cui,
            entry.kinds(),
            alt_ids=[*codes.pop(cui, ()), *former.pop(cui, ())],
            types=types.pop(cui, ()),
            definition=definitions.pop(cui, ""),
            parents=[parent for parent in parents.pop(cui, ()) if parent in entries],
            xrefs=entry.xrefs,
        )
    left_out["suppressed or empty names"] += suppressed
