"""Records with scispaCy's keys: in a JSON list, one a line, or as Python objects."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.files import numbered_lines, parse_json, read_json
from ..concept import Concept
from .obo_graph import read_graphs
from .options import ReadOptions


def _texts(record: dict[str, Any], key: str) -> tuple[str, ...]:
    value = record.get(key)
    texts = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, bool) or not isinstance(item, str | int | None):
            raise ValueError(f"{key} must hold text")
        if item is not None and (text := str(item).strip()):
            texts.append(text)
    return tuple(texts)


def concept_from_record(record: Any) -> Concept:
    if not isinstance(record, dict):
        raise ValueError("expected an object with concept_id, canonical_name and aliases")
    ids, names = _texts(record, "concept_id"), _texts(record, "canonical_name") + _texts(record, "aliases")
    if len(ids) != 1 or not names:
        raise ValueError("a record needs one concept_id and a canonical_name")
    definition = " ".join(_texts(record, "definition"))
    return Concept(ids[0], names, _texts(record, "alt_ids"), _texts(record, "types"), definition)


def read_json_lines(path: Path, options: ReadOptions) -> Iterator[Concept]:
    for number, line in numbered_lines(path):
        record = parse_json(line, path, number)
        try:
            yield concept_from_record(record)
        except ValueError as error:
            raise InputError(str(error), path, number) from None


def read_objects(entries: Iterable[Any], path: Path | None = None) -> Iterator[Concept]:
    """Concepts, records, or a mapping from each id to its name or names."""
    if isinstance(entries, Mapping):
        entries = ({"concept_id": key, "aliases": names} for key, names in entries.items())
    for number, entry in enumerate(entries, 1):
        try:
            yield entry if isinstance(entry, Concept) else concept_from_record(entry)
        except ValueError as error:
            raise InputError(f"record {number}: {error}", path) from None


def read_json_file(path: Path, options: ReadOptions) -> Iterator[Concept]:
    content = read_json(path)
    if isinstance(content, dict) and "graphs" in content:
        return read_graphs(content["graphs"], path)
    is_one_record = not isinstance(content, list | dict) or "concept_id" in content
    return read_objects([content] if is_one_record else content, path)
