"""Annotated text, whatever its file format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from ..linking.link import Candidate, Link

MAX_TEXT_CHARS = 20_000_000
# What a terminal or a page would obey rather than show: C0 and C1 controls, bidi overrides, and half surrogates.
CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"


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
    place: int | None = field(default=None, compare=False)  # where the document's `original` has it, if it does
    id_field: str = field(default="", compare=False)  # the ids as a PubTator or BioC file joined them
    assertion: str = ""  # present, absent, possible or family; empty where unknown
    is_rejected: bool = False  # a reviewer has turned its link down, so it has no ids and is not waiting for any

    @property
    def pieces(self) -> tuple[tuple[int, int], ...]:
        return self.fragments or ((self.start, self.end),)

    def candidate(self, concept_id: str) -> Candidate | None:
        return next((one for one in self.link or () if one.id == concept_id), None)

    @property
    def score(self) -> float | None:
        """That of the (first) linked concept, which need not be the best candidate."""
        linked = self.candidate(self.ids[0]) if self.ids else None
        return None if linked is None else round(linked.score, 4)


class Passage(NamedTuple):
    start: int
    end: int
    kind: str  # such as title, abstract or paragraph


class Original:
    """A document as its file had it, so that a writer of the same format changes only its links."""

    format: ClassVar[str] = ""

    def extras(self) -> Counter[str]:
        """What it holds that `Document` does not, and that another format therefore loses."""
        return Counter()


@dataclass
class Document:
    id: str
    text: str
    annotations: list[Annotation] = field(default_factory=list)
    passages: tuple[Passage, ...] = ()  # in order, in formats that divide the text
    is_prose: bool = True  # not just a list of mentions, which gives no context
    original: Original | None = field(default=None, compare=False, repr=False)
    unread_spans: int = 0  # those that only the original has, because they do not fit the text
    spans_dropped: bool = False  # the original's spans are not wanted in the output
    unplaced: tuple[Annotation, ...] = ()  # gold concepts that have no span, whose offsets are 0

    def linked(self) -> Iterator[Annotation]:
        return (annotation for annotation in self.annotations if annotation.ids)

    def text_of(self, note: Annotation) -> str:
        return " ".join(self.text[start:end] for start, end in note.pieces)


def assertion_key(note: Annotation, marks: Mapping[str, object], key: str, beside: str) -> str:
    """Where a span that has these marks gets its assertion: beside one that differs, and never over it."""
    return beside if beside in marks or marks.get(key, note.assertion) != note.assertion else key


def one_line(text: str) -> str:
    """The text with a space for each tab, line break and control character, so that offsets still hold."""
    return re.sub(rf"[\t\r\n{CONTROLS}]", " ", text)


def printable(text: str) -> str:
    """The same for text that keeps its lines and tabs."""
    return re.sub(rf"[{CONTROLS}]|\r(?!\n)", " ", text)
