"""Combining the concepts of several sources."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from .concept import Concept, comparable_id


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


def _labels(parts: list[Concept]) -> dict[str, tuple[str, str]]:
    """A name is as the first part that has it says. Only the first part with a preferred name names the concept."""
    naming = next((part for part in parts if "preferred" in part.kinds), parts[0])
    labels = naming.labels()
    if naming is not parts[0]:
        labels = dict(sorted(labels.items(), key=lambda item: item[1][0] != "preferred"))
    for part in parts:
        for name, kind, source in zip(part.names, part.kinds, part.name_sources, strict=True):
            labels.setdefault(name, (_as_synonym(kind), source))
    return labels


def _as_synonym(kind: str) -> str:
    return "exact" if kind == "preferred" else kind


def _combine(first: Concept, others: list[Concept]) -> Concept:
    parts = [first, *others]
    mentions: Counter[str] = Counter()
    for part in parts:
        if part.mentions:
            mentions.update(dict(part.mentions))
    labels = _labels(parts)
    return Concept(
        first.id,
        tuple(labels),
        _union(part.all_ids for part in parts)[1:],
        _union(part.types for part in parts),
        next((part.definition for part in parts if part.definition), ""),
        tuple(mentions.items()),
        _union(part.parents for part in parts),
        _union(part.xrefs for part in parts),
        tuple(kind for kind, _ in labels.values()),
        tuple(source for _, source in labels.values()),
    )


def _combined(concepts: list[Concept], additions: dict[int, list[Concept]]) -> list[Concept]:
    for row, others in additions.items():
        concepts[row] = _combine(concepts[row], others)
    return concepts


def _rows_by_id(concepts: list[Concept]) -> dict[str, int]:
    alternates = ((alt, row) for row, concept in enumerate(concepts) for alt in concept.alt_ids)
    rows: dict[str, int] = {}
    for concept_id, row in chain(((concept.id, row) for row, concept in enumerate(concepts)), alternates):
        rows.setdefault(comparable_id(concept_id), row)
    return rows


def _matches(concept: Concept, rows: dict[str, int]) -> Iterator[int]:
    return (rows[key] for key in map(comparable_id, concept.all_ids) if key in rows)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Concepts form no cycles, and searching millions of them for some, again and again, takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def merge(sources: Iterable[Iterable[Concept]]) -> list[Concept]:
    """Join a source's entries by id, and different sources by id or alternate id. The first names a concept.

    Within one source a shared alternate id joins nothing: its makers kept those concepts apart.
    """
    concepts: list[Concept] = []
    for source in sources:
        earlier = _rows_by_id(concepts)
        own: dict[str, int] = {}
        additions = defaultdict(list)
        for concept in source:
            row = own.get(concept.id)
            if row is None:
                row = own[concept.id] = next(_matches(concept, earlier), len(concepts))
            if row == len(concepts):
                concepts.append(concept)
            else:
                additions[row].append(concept)
        _combined(concepts, additions)
    return concepts


def enrich(concepts: list[Concept], extras: Iterable[Concept], source: str = "other") -> list[Concept]:
    """Give each concept the names, mentions, definition and cross-references of the extras that have one of its ids.

    The new names are marked as borrowed from `source`. The extras' parents belong to another hierarchy, and stay out.
    """
    rows = _rows_by_id(concepts)
    additions = defaultdict(list)
    for extra in extras:
        for row in set(_matches(extra, rows)):
            kinds = tuple(map(_as_synonym, extra.kinds))
            sources = tuple(earlier or source for earlier in extra.name_sources)
            loan = replace(
                extra, id=concepts[row].id, alt_ids=(), types=(), parents=(), kinds=kinds, name_sources=sources
            )
            additions[row].append(loan)
    return _combined(list(concepts), additions)
