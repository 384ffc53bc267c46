"""Annotated text, whatever its file format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_NO_CONCEPT = {"", "-1", "-", "NIL", "CUI-less"}


@dataclass(frozen=True)
class Annotation:
    """`ids` are the gold concepts: none, one, or several for a composite mention."""

    start: int
    end: int
    label: str = ""
    ids: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # a composite's single mentions, where the corpus spells them out
    fragments: tuple[tuple[int, int], ...] = ()  # the pieces of a mention that is written in several


@dataclass
class Document:
    id: str
    text: str
    annotations: list[Annotation] = field(default_factory=list)

    def linked(self) -> Iterator[Annotation]:
        return (annotation for annotation in self.annotations if annotation.ids)


def split_ids(ids: str) -> tuple[str, ...]:
    """The concept ids in a field such as `D001943|OMIM:114480`."""
    return tuple(part for part in map(str.strip, re.split(r"[|+,]", ids)) if part not in _NO_CONCEPT)
