"""The UMLS Metathesaurus in Rich Release Format: MRCONSO, with MRSTY and MRDEF where present."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.files import numbered_lines, plain_name
from ..concept import Concept
from .options import ReadOptions

_COLUMNS = {"mrconso": 18, "mrsty": 6, "mrdef": 8}
_SUPPRESSED = {"O", "E", "Y"}

# MedMentions' subset (Mohan and Li, 2019): 21 semantic types with their descendants, from 18 sources.
_ST21PV_TYPES = (
    "T005 T007 T017 T022 T031 T033 T037 T038 T058 T062 T074 T082 T091 T092 T097 T098 T103 T168 T170 T201 T204"
)
_ST21PV_SOURCES = "CPT FMA GO HGNC HPO ICD10 ICD10CM ICD9CM MDR MSH MTH NCBI NCI NDDF NDFRT OMIM RXNORM SNOMEDCT_US"
_ST21PV_BRANCHES = (
    "A1.1.4 A1.1.2 A1.2 A2.1.4.1 A1.4.2 A2.2 B2.3 B2.2.1 B1.3.1 B1.3.2 A1.3.1 A2.1.5 A2.6.1 A2.7 A2.9.1 "
    "A2.9.2 A1.4.1 A1.4.3 A2.4 A2.3.1 A1.1.3"
)


def umls_files(path: Path) -> dict[str, Path]:
    """The tables in a folder, in its META folder, or beside a given MRCONSO file."""
    folder = path.parent if path.is_file() else path / "META" if (path / "META").is_dir() else path
    tables = {
        plain_name(file).stem: file
        for file in sorted(folder.iterdir())
        if plain_name(file).suffix == ".rrf" and plain_name(file).stem in _COLUMNS
    }
    if path.is_file() and path not in tables.values():
        tables["mrconso"] = path
    if "mrconso" not in tables:
        raise InputError("holds neither a compiled vocabulary (vocabulary.json) nor MRCONSO.RRF", folder)
    return tables


def _rows(tables: dict[str, Path], table: str) -> Iterator[list[str]]:
    if table not in tables:
        return
    for number, line in numbered_lines(tables[table]):
        row = line.strip().split("|")
        if len(row) - _COLUMNS[table] not in (0, 1):
            cause = f"expected {_COLUMNS[table]} fields separated by |, found {len(row) - (not row[-1])}"
            raise InputError(cause, tables[table], number)
        yield row


def _read_types(tables: dict[str, Path], wanted: set[str]) -> tuple[dict[str, list[str]], set[str]]:
    """Each concept's types, and the concepts that have a wanted one."""
    if wanted and "mrsty" not in tables:
        raise InputError("a filter by semantic type needs MRSTY.RRF beside this file", tables["mrconso"])
    branches = tuple(f"{branch}." for branch in _ST21PV_BRANCHES.split()) if "ST21PV" in wanted else ()
    wanted = wanted | set(_ST21PV_TYPES.split() if branches else ())
    types, allowed = defaultdict(list), set()
    for cui, type_id, tree_number, *_ in _rows(tables, "mrsty"):
        types[cui].append(sys.intern(type_id))
        if type_id in wanted or tree_number.startswith(branches):
            allowed.add(cui)
    return types, allowed


def read_umls(path: Path, options: ReadOptions) -> Iterator[Concept]:
    tables = umls_files(path)
    wanted_types, sources, languages = (
        set(map(str.upper, values)) for values in (options.semantic_types, options.sources, options.languages)
    )
    if "ST21PV" in wanted_types and not sources:
        sources = set(_ST21PV_SOURCES.split())
    types, allowed = _read_types(tables, wanted_types)
    codes_of = (options.codes_of or "").upper()

    names: dict[str, list[str]] = defaultdict(list)
    codes = defaultdict(list)
    best_rank: dict[str, int] = {}
    for row in _rows(tables, "mrconso"):
        cui, language, source, name = row[0], row[1], row[11].upper(), row[14].strip()
        if source == codes_of:
            codes[cui].append(row[13])
        if row[16] in _SUPPRESSED or not name or (wanted_types and cui not in allowed):
            continue
        if (sources and source not in sources) or (languages and language not in languages):
            continue
        # The canonical name is the preferred atom of the preferred form of the preferred English term.
        rank = 8 * (language == "ENG") + 4 * (row[2] == "P") + 2 * (row[4] == "PF") + (row[6] == "Y")
        if rank > best_rank.get(cui, -1):
            best_rank[cui] = rank
            names[cui].insert(0, name)
        else:
            names[cui].append(name)

    definitions: dict[str, str] = {}
    for cui, _, _, _, source, definition, suppress, *_ in _rows(tables, "mrdef"):
        if cui in names and suppress not in _SUPPRESSED and (not sources or source.upper() in sources):
            definitions.setdefault(cui, definition)
    for cui in list(names):
        alt_ids = tuple(dict.fromkeys(codes.get(cui, ())))
        synonyms = tuple(dict.fromkeys(names.pop(cui)))
        yield Concept(cui, synonyms, alt_ids, tuple(types.get(cui, ())), definitions.get(cui, ""))
