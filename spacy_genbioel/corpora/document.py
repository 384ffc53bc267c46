"""Annotated text, whatever its file format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..linking.link import Link

MAX_TEXT_CHARS = 20_000_000
_NO_CONCEPT = {"", "-1", "-", "NIL", "CUI-less"}


@dataclass(frozen=True)
class Annotation:
    """`ids` are the concepts: none, one, or several for a composite mention."""

    start: int
    end: int
    label: str = ""
    ids: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # a composite's single mentions, where the corpus spells them out
    fragments: tuple[tuple[int, int], ...] = ()  # the pieces of a mention that is written in several
    link: Link | None = None  # set once the linker has seen it

    @property
    def pieces(self) -> tuple[tuple[int, int], ...]:
        return self.fragments or ((self.start, self.end),)


@dataclass
class Document:
    id: str
    text: str
    annotations: list[Annotation] = field(default_factory=list)
    title_end: int | None = None  # where the title ends, in formats that keep it apart
    is_prose: bool = True  # not just a list of mentions, which gives no context

    def linked(self) -> Iterator[Annotation]:
        return (annotation for annotation in self.annotations if annotation.ids)


def split_ids(ids: str) -> tuple[str, ...]:
    """The concept ids in a field such as `D001943|OMIM:114480`."""
    return tuple(part for part in map(str.strip, re.split(r"[|+,]", ids)) if part not in _NO_CONCEPT)


def one_line(text: str) -> str:
    """The text with a space for each tab and line break, so that offsets still hold."""
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text)


def checked_span(text: str, start: object, end: object, mention: str | None = None) -> tuple[int, int]:
    """Offsets as a file gives them. Raises ValueError unless they are a span that reads `mention`."""
    start, end = (str(offset).strip().removesuffix(".0") for offset in (start, end))  # data frames write 12.0
    if not (start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(text)):
        raise ValueError(f"the offsets are not a span of the text, which has {len(text)} characters")
    span = int(start), int(end)
    if mention is not None and _letters(text[slice(*span)]) != _letters(mention):
        raise ValueError(f"the text at {start}-{end} is not the mention that is given with those offsets")
    return span


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
