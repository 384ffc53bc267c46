"""SNOMED CT in Release Format 2, Snapshot or Full: a release's folder, or a description file and its companions."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.files import Input, Source, plain_name
from ...core.tables import read_columns
from ..concept import Concept
from .entries import LeftOut, former_ids, make_concept, sole_successors
from .folders import files_in
from .options import ReadOptions

_FULLY_SPECIFIED_NAME = "900000000000003001"
_DEFINITION = "900000000000550004"
_IS_A = "116680003"
_PREFERRED = "900000000000548007"
_SUCCEEDED = ("900000000000526001", "900000000000527005")  # the reference sets REPLACED BY and SAME AS
_INTERNATIONAL = {"900000000000509007": 1, "900000000000508004": 2}  # US and GB English, after a nation's own
_FILE_NAME = re.compile(
    r"sct2_(concept|description|textdefinition|relationship)_|der2_crefset_[a-z0-9]*?(language|association)"
)
_RELEASE_DEPTH = 4  # a folder of releases, a release, Snapshot, Refset, Language


def _tables(path: Path) -> dict[str, list[Path]]:
    folder = path if path.is_dir() else path.parent
    files = list(files_in(folder, _RELEASE_DEPTH if path.is_dir() else 0))
    if folder.resolve().name.lower() == "terminology" and (folder / ".." / "Refset").is_dir():
        files += files_in(folder.resolve().parent / "Refset", 1)
    names = {plain_name(file).name for file in files}
    tables = defaultdict(list)
    for file in files:
        name = plain_name(file).name
        has_snapshot = "full" in name and name.replace("full", "snapshot") in names
        if (match := _FILE_NAME.match(name)) and name.endswith(".txt") and not has_snapshot:
            tables[match[1] or match[2]].append(file)
    if not path.is_dir():
        tables["description"] = [path]
    return dict(tables) if "description" in tables else {}


def snomed_files(path: Path) -> list[Path]:
    return [file for files in _tables(path).values() for file in files]


def _current(files: Sequence[Input], *columns: str, active: str = "1") -> Iterator[list[str]]:
    """The id and these columns of each component whose latest row is active, or is not."""
    latest: dict[str, str] = {}  # as one string, which takes a quarter of a list's memory
    for file in files:
        for number, (key, time, *row) in read_columns(file, "id", "effectiveTime", "active", *columns, quoted=False):
            if row[0] not in ("0", "1"):
                raise InputError("active must be 0 or 1", file, number)
            if time >= latest.get(key, "").partition("\0")[0]:
                latest[key] = "\0".join([time, *row])
    for key, packed in latest.items():
        _, is_active, *row = packed.split("\0")
        if is_active == active:
            yield [key, *row]


def _preferences(files: list[Path]) -> dict[str, int]:
    """The descriptions that a dialect prefers, each with the rank of the best such dialect, from 0."""
    members = defaultdict(list)
    for _, dialect, description, acceptability in _current(
        files, "refsetId", "referencedComponentId", "acceptabilityId"
    ):
        if acceptability == _PREFERRED:
            members[dialect].append(description)
    dialects = sorted(members, key=lambda dialect: (_INTERNATIONAL.get(dialect, 0), -len(members[dialect])))
    return {
        description: rank for rank, dialect in reversed(list(enumerate(dialects))) for description in members[dialect]
    }


def _without_tag(term: str) -> tuple[str, str]:
    """A fully specified name ends in its semantic tag, as in "Influenza (disorder)"."""
    name, _, tag = " ".join(term.split()).rpartition(" (")
    return (name.strip(), tag[:-1]) if name and tag.endswith(")") and ")" not in tag[:-1] else (term, "")


def read_snomed(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    tables = defaultdict(list, {} if source.is_pipe else _tables(source.path))
    if source.path.is_dir() and all("delta" in file.name.lower() for file in tables["description"]):
        raise InputError("holds only a Delta release, which lists changes; give the Snapshot", source)
    retired = {concept for [concept] in _current(tables["concept"], active="0")}
    preferences = _preferences(tables["language"])

    names: dict[str, list[tuple[float, str]]] = defaultdict(list)  # the lowest rank names the concept
    types, definitions, gone = dict[str, str](), dict[str, str](), set()
    descriptions = [*(tables["description"] if source.path.is_dir() else [source]), *tables["textdefinition"]]
    for key, concept, kind, term in _current(descriptions, "conceptId", "typeId", "term"):
        if concept in retired:
            gone.add(concept)
        elif kind == _DEFINITION:
            definitions.setdefault(concept, term)
        elif kind == _FULLY_SPECIFIED_NAME and term:
            name, tag = _without_tag(term)
            names[concept].append((len(preferences), name))
            types.setdefault(concept, sys.intern(tag))
        elif term:
            names[concept].append((preferences.get(key, math.inf), term))

    parents = defaultdict(list)
    for _, child, parent, kind in _current(tables["relationship"], "sourceId", "destinationId", "typeId"):
        if kind == _IS_A and parent not in retired:
            parents[child].append(parent)
    associations = _current(tables["association"], "refsetId", "referencedComponentId", "targetComponentId")
    successors = sole_successors((old, new) for _, refset, old, new in associations if refset in _SUCCEEDED)
    former = former_ids(successors, names)

    for concept in list(names):
        first, *others = (name for _, name in sorted(names.pop(concept), key=lambda ranked: ranked[0]))
        yield make_concept(
            concept,
            [(first, "preferred"), *((name, "exact") for name in others)],
            alt_ids=former.get(concept, ()),
            types=[types.get(concept, "")],
            definition=definitions.get(concept, ""),
            parents=parents.pop(concept, ()),
        )
    left_out["retired concepts"] += len(gone)
