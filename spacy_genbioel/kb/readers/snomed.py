"""SNOMED CT's RF2 description file, Snapshot or Full."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...core.tables import read_columns
from ..concept import Concept
from .options import ReadOptions

_FULLY_SPECIFIED_NAME = "900000000000003001"
_DEFINITION = "900000000000550004"
_SEMANTIC_TAG = re.compile(r"(.*\S)\s+\(([^()]+)\)")


def concept_files(path: Path) -> list[Path]:
    """The release's concept file, which says what is retired, where it lies beside the descriptions."""
    return sorted(path.parent.glob("sct2_Concept_*"))


def _current(path: Path, *columns: str) -> Iterator[list[str]]:
    """Each component's latest row, as its id, `active` and the columns."""
    latest: dict[str, list[str]] = {}
    for _, row in read_columns(path, "effectiveTime", "id", "active", *columns, quoted=False):
        if row[0] >= latest.get(row[1], row)[0]:
            latest[row[1]] = row
    return (row[1:] for row in latest.values())


def read_snomed(path: Path, options: ReadOptions) -> Iterator[Concept]:
    retired = {concept for file in concept_files(path) for concept, active in _current(file) if active == "0"}
    names: dict[str, list[str]] = defaultdict(list)
    types = {}
    for _, active, concept, kind, term in _current(path, "conceptId", "typeId", "term"):
        if active == "0" or concept in retired or kind == _DEFINITION or not term:
            continue
        if kind == _FULLY_SPECIFIED_NAME and (tagged := _SEMANTIC_TAG.fullmatch(term)):
            names[concept].insert(0, tagged[1])
            types[concept] = (tagged[2],)
        else:
            names[concept].append(term)
    for concept, own in names.items():
        yield Concept(concept, tuple(own), types=types.get(concept, ()))
