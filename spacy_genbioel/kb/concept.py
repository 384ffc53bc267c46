"""A vocabulary's entry."""

import re
from dataclasses import dataclass
from functools import cache

_SOURCE_PREFIX = re.compile(r"^(?:MESH|OMIM|MIM|UMLS):", re.IGNORECASE)


# How a name stands to its concept. A name that its source says nothing about is "exact".
KINDS = ("preferred", "exact", "related", "broad", "narrow", "abbreviation")


@cache
def _usual_kinds(count: int) -> tuple[str, ...]:
    return ("preferred", *["exact"] * count)[:count]


@cache
def _own_sources(count: int) -> tuple[str, ...]:
    return ("",) * count


@dataclass(frozen=True, slots=True)
class Concept:
    """`names[0]` is the canonical name. `mentions` counts the annotated mentions that also serve as names."""

    id: str
    names: tuple[str, ...]
    alt_ids: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    definition: str = ""
    mentions: tuple[tuple[str, int], ...] = ()
    parents: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()  # as `SOURCE:code`
    kinds: tuple[str, ...] = ()  # one of `KINDS` for each name; by default the first is preferred and the rest exact
    name_sources: tuple[str, ...] = ()  # for each name, where it was borrowed from; "" for the vocabulary's own

    def __post_init__(self) -> None:
        if str in map(type, (self.names, self.alt_ids, self.types, self.parents, self.xrefs)):
            raise TypeError("a concept's names, ids and types are sequences of strings, not one string")
        count = len(self.names)
        if not self.kinds:
            object.__setattr__(self, "kinds", _usual_kinds(count))
        if not self.name_sources:
            object.__setattr__(self, "name_sources", _own_sources(count))

    @property
    def canonical_name(self) -> str:
        return self.names[0]

    @property
    def all_ids(self) -> tuple[str, ...]:
        return (self.id, *self.alt_ids)


def comparable_id(concept_id: str) -> str:
    """Corpora and vocabularies disagree on whether to write `MESH:D009203` or `D009203`."""
    return _SOURCE_PREFIX.sub("", concept_id) if ":" in concept_id else concept_id
