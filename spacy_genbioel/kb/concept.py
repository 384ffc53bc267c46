"""A vocabulary's entry."""

import re
from dataclasses import InitVar, dataclass
from functools import cache

_SOURCE_PREFIX = re.compile(r"^(?:MESH|OMIM|MIM|UMLS):", re.IGNORECASE)


# How a name stands to its concept. A name that its source says nothing about is "exact".
KINDS = ("preferred", "exact", "related", "broad", "narrow", "abbreviation")
_KNOWN_KINDS = frozenset(KINDS)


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
    _replaced: InitVar[Concept | None] = None  # set by `dataclasses.replace` alone; see below

    def __post_init__(self, _replaced: Concept | None) -> None:
        if str in map(type, (self.names, self.alt_ids, self.types, self.parents, self.xrefs)):
            raise TypeError("a concept's names, ids and types are sequences of strings, not one string")
        if _replaced is not None and _replaced.names != self.names:
            self._follow_names(_replaced)
        count = len(self.names)
        if not self.kinds:
            object.__setattr__(self, "kinds", _usual_kinds(count))
        elif len(self.kinds) != count or not _KNOWN_KINDS.issuperset(self.kinds):
            raise ValueError(f"each name needs one kind, out of {', '.join(KINDS)}")
        if not self.name_sources:
            object.__setattr__(self, "name_sources", _own_sources(count))
        elif len(self.name_sources) != count:
            raise ValueError('each name needs one source, which is "" for the vocabulary\'s own')

    def _follow_names(self, old: Concept) -> None:
        """Let the names that stay keep their kinds and sources, unless new ones were given."""
        known = old.labels()
        labels = [known.get(name, ("exact", "")) for name in self.names]
        kinds = [kind for kind, _ in labels]
        if labels[:1] == [("exact", "")] and "preferred" not in kinds:
            kinds[0] = "preferred"
        if self.kinds is old.kinds:
            object.__setattr__(self, "kinds", tuple(kinds))
        if self.name_sources is old.name_sources:
            object.__setattr__(self, "name_sources", tuple(source for _, source in labels))

    def labels(self) -> dict[str, tuple[str, str]]:
        """Each distinct name's kind and source."""
        labels: dict[str, tuple[str, str]] = {}
        for name, kind, source in zip(self.names, self.kinds, self.name_sources, strict=True):
            labels.setdefault(name, (kind, source))
        return labels

    @property
    def has_usual_labels(self) -> bool:
        """Whether every name is the vocabulary's own, the first preferred and the rest exact."""
        return self.kinds == _usual_kinds(len(self.names)) and not any(self.name_sources)

    @property
    def canonical_name(self) -> str:
        return self.names[0]

    @property
    def all_ids(self) -> tuple[str, ...]:
        return (self.id, *self.alt_ids)


# `dataclasses.replace` reads every argument that it is not given from the old concept, so this hands that concept over.
setattr(Concept, "_replaced", property(lambda concept: concept))  # noqa: B010


def comparable_id(concept_id: str) -> str:
    """Corpora and vocabularies disagree on whether to write `MESH:D009203` or `D009203`."""
    return _SOURCE_PREFIX.sub("", concept_id) if ":" in concept_id else concept_id
