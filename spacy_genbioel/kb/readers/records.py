"""Records with scispaCy's keys: in a JSON list, one a line, or as Python objects."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress
from typing import Any

from ...core.errors import InputError
from ...core.files import Source, is_unicode, numbered_lines, parse_json, read_json
from ..concept import KINDS, Concept
from .entries import LeftOut, with_codes
from .obo_graph import read_graphs
from .options import ReadOptions

_KINDS = {kind: kind for kind in KINDS}  # so that millions of names share six strings


def _cells(record: dict[str, Any], key: str) -> tuple[str, ...]:
    """A key's value or values as text, blanks included."""
    value = record.get(key)
    if value is None:
        return ()
    if type(value) is str:
        return (value.strip(),)
    items = value if isinstance(value, list | tuple) else [value]
    try:
        return tuple(map(str.strip, items))
    except TypeError:
        if any(isinstance(item, bool) or not isinstance(item, str | int | None) for item in items):
            raise ValueError(f"{key} must hold text") from None
        return tuple("" if item is None else str(item).strip() for item in items)


def _texts(record: dict[str, Any], key: str) -> tuple[str, ...]:
    if key not in record:
        return ()
    cells = _cells(record, key)
    return cells if all(cells) else tuple(filter(None, cells))


def _for_each_alias(record: dict[str, Any], key: str) -> tuple[str, ...]:
    """A list parallel to `aliases`, less the places where the alias is blank."""
    aliases, values = _cells(record, "aliases"), _cells(record, key)
    if len(values) != len(aliases):
        raise ValueError(f"{key} needs one entry for each of the {len(aliases)} aliases, not {len(values)}")
    return tuple(compress(values, aliases))


def _kinds(record: dict[str, Any], canonical: int) -> tuple[str, ...]:
    try:
        kinds = [_KINDS[kind or "exact"] for kind in _for_each_alias(record, "alias_kinds")]
    except KeyError:
        raise ValueError(f"alias_kinds may hold only {', '.join(KINDS)}") from None
    return (*["preferred"] * canonical, *kinds)


def concept_from_record(record: Any) -> Concept:
    if not isinstance(record, dict):
        raise ValueError("expected an object with concept_id, canonical_name and aliases")
    ids, canonical = _texts(record, "concept_id"), _texts(record, "canonical_name")
    names = canonical + _texts(record, "aliases")
    if len(ids) != 1 or not names:
        raise ValueError("a record needs one concept_id and a canonical_name")
    sources: tuple[str, ...] = ()
    if record.get("alias_sources"):
        sources = (*[""] * len(canonical), *map(sys.intern, _for_each_alias(record, "alias_sources")))
    return Concept(
        ids[0],
        names,
        _texts(record, "alt_ids"),
        _texts(record, "types"),
        " ".join(_texts(record, "definition")),
        parents=_texts(record, "parents"),
        xrefs=_texts(record, "xrefs"),
        kinds=_kinds(record, len(canonical)) if record.get("alias_kinds") else (),
        name_sources=sources,
    )


def _whole_characters(concept: Concept) -> Concept:
    """JSON can escape half of a surrogate pair, which no file can store."""
    fields = (concept.names, concept.all_ids, concept.types, concept.parents, concept.xrefs, concept.name_sources)
    if not is_unicode("".join(map(str, chain([concept.definition], *fields)))):
        raise ValueError(r"holds half of a surrogate pair (such as \ud83d), which is no character")
    return concept


def read_json_lines(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    for number, line in numbered_lines(source):
        record = parse_json(line, source, number)
        try:
            concept = concept_from_record(record)
            yield _whole_characters(concept) if "\\ud" in line or "\\uD" in line else concept
        except ValueError as error:
            raise InputError(str(error), source, number) from None


def read_objects(entries: Iterable[Any], source: Source | None = None) -> Iterator[Concept]:
    """Concepts, records, or a mapping from each id to its name or names."""
    if isinstance(entries, Mapping):
        entries = ({"concept_id": key, "aliases": names} for key, names in entries.items())
    for number, entry in enumerate(entries, 1):
        try:
            yield _whole_characters(entry if isinstance(entry, Concept) else concept_from_record(entry))
        except ValueError as error:
            raise InputError(f"record {number}: {error}", source) from None


def read_json_file(source: Source, options: ReadOptions, left_out: LeftOut) -> Iterator[Concept]:
    content = read_json(source)
    if isinstance(content, dict) and "graphs" in content:
        return read_objects(list(read_graphs(content["graphs"], source, options, left_out)), source)
    is_one_record = not isinstance(content, list | dict) or "concept_id" in content
    concepts = read_objects([content] if is_one_record else content, source)
    return with_codes(concepts, options.codes_of) if options.codes_of else concepts
