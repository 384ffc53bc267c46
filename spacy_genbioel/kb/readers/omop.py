"""OHDSI's OMOP vocabulary tables, as Athena gives them or as a database exports them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...core.files import Source, plain_name
from ...core.tables import header_key, read_columns
from ..concept import Concept
from .entries import LeftOut, former_ids, make_concept, sole_successors
from .folders import files_in
from .options import ReadOptions
from .table import read_table

_TABLES = ("concept", "concept_synonym", "concept_relationship", "concept_ancestor")
_RELATIONSHIP = ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason")
_ANCESTOR = ("descendant_concept_id", "ancestor_concept_id", "min_levels_of_separation")
_REPLACED = ("Concept replaced by", "Concept same_as to")


def _table_name(file: Path) -> str:
    name = plain_name(file)
    return name.stem if name.suffix in (".csv", ".tsv", ".txt") and name.stem in _TABLES else ""


def _tables(path: Path) -> dict[str, Path]:
    """The tables in a folder, or beside a given CONCEPT table."""
    if not path.is_dir() and _table_name(path) != "concept":
        return {}
    files = files_in(path) if path.is_dir() else [*files_in(path.parent), path]
    tables = {name: file for file in files if (name := _table_name(file))}
    return tables if "concept" in tables else {}


def omop_files(path: Path) -> list[Path]:
    return list(_tables(path).values())


def _rows(tables: dict[str, Path], table: str, *columns: str) -> Iterator[list[str]]:
    if table in tables:
        yield from (row for _, row in read_columns(tables[table], *columns, quoted=False))


def read_omop(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    tables = _tables(source.path)
    concepts = list(read_table(Source(tables["concept"]), options, left_out))
    if options.id_column and header_key(options.id_column) not in ("conceptid", "1"):
        left_out["tables that refer to concept_id, which is not the chosen id"] += len(tables) - 1
        tables = {}
    live = {concept.id: concept.id for concept in concepts}  # so that each id is held once, however often it is cited

    synonyms = defaultdict(list)
    for concept_id, name in _rows(tables, "concept_synonym", "concept_id", "concept_synonym_name"):
        if concept_id in live:
            synonyms[live[concept_id]].append(" ".join(name.split()))

    # Relationships also order the codes that are not standard; ancestors also join drugs to their ingredients.
    parents, replacements = defaultdict(list), []
    for first, second, relationship, invalid in _rows(tables, "concept_relationship", *_RELATIONSHIP):
        if invalid not in ("D", "U"):
            if relationship == "Is a" and first in live and second in live:
                parents[live[first]].append(live[second])
            elif relationship in _REPLACED:
                replacements.append((first, second))
    for child, ancestor, levels in _rows(tables, "concept_ancestor", *_ANCESTOR):
        if levels == "1" and child in live and ancestor in live:
            parents[live[child]].append(live[ancestor])

    former = former_ids(sole_successors(replacements), live)
    concepts.reverse()
    while concepts:
        concept = concepts.pop()
        yield make_concept(
            concept.id,
            [
                *zip(concept.names, concept.kinds, strict=True),
                *((name, "exact") for name in synonyms.pop(concept.id, ())),
            ],
            alt_ids=[*concept.alt_ids, *former.get(concept.id, ())],
            types=concept.types,
            definition=concept.definition,
            parents=[*concept.parents, *parents.pop(concept.id, ())],
            xrefs=concept.xrefs,
        )
