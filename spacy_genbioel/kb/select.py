"""Ways to thin out a vocabulary's names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from .concept import Concept
from .normalize import normalize


def keep_one_name(concepts: Iterable[Concept], rule: str) -> list[Concept]:
    """Keep each concept's "shortest" name, or a "sampled" one."""
    rng = Random(0)
    return [
        replace(
            concept,
            names=(min(concept.names, key=len) if rule == "shortest" else rng.choice(concept.names),),
            mentions=(),
        )
        for concept in concepts
    ]


def unshare_names(concepts: list[Concept]) -> list[Concept]:
    """Leave a shared name only to the concept with the fewest names. No concept loses its last one."""
    owners: dict[str, str] = {}
    for concept in sorted(concepts, key=lambda concept: len(concept.names)):
        for name in concept.names:
            owners.setdefault(normalize(name), concept.id)
    return [
        replace(
            concept,
            names=tuple(name for name in concept.names if owners[normalize(name)] == concept.id) or concept.names[:1],
        )
        for concept in concepts
    ]


def own_names(concepts: Iterable[Concept]) -> Iterator[Concept]:
    """The concepts without the names that they borrowed."""
    for concept in concepts:
        own = tuple(name for name, source in zip(concept.names, concept.name_sources, strict=True) if not source)
        yield concept if own == concept.names else replace(concept, names=own or concept.names[:1])
