"""A vocabulary's entry."""

import re
from dataclasses import dataclass

_SOURCE_PREFIX = re.compile(r"^(?:MESH|OMIM|MIM|UMLS):", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Concept:
    """`names[0]` is the canonical name. `mentions` counts the annotated mentions that also serve as names."""

    id: str
    names: tuple[str, ...]
    alt_ids: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    definition: str = ""
    mentions: tuple[tuple[str, int], ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.names, str) or isinstance(self.alt_ids, str) or isinstance(self.types, str):
            raise TypeError("a concept's names, alt_ids and types are sequences of strings, not one string")

    @property
    def canonical_name(self) -> str:
        return self.names[0]

    @property
    def all_ids(self) -> tuple[str, ...]:
        return (self.id, *self.alt_ids)


def comparable_id(concept_id: str) -> str:
    """Corpora and vocabularies disagree on whether to write `MESH:D009203` or `D009203`."""
    return _SOURCE_PREFIX.sub("", concept_id) if ":" in concept_id else concept_id
