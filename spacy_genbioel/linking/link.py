"""What comes out of the linker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

ACCEPT, REJECT, NO_MENTION = "accept", "reject", "no mention"  # a reviewer's verdicts


class Candidate(NamedTuple):
    id: str
    canonical_name: str
    matched_synonym: str
    score: float


@dataclass(frozen=True, slots=True)
class Link:
    """A mention's candidates, best first. It indexes and iterates as they do.

    `ids` holds what was linked: nothing below the threshold, and several concepts for a composite mention,
    whose candidates then start with one for each part: the linked ones first, in the order of the text.
    """

    candidates: tuple[Candidate, ...] = ()
    ids: tuple[str, ...] = ()
    verdict: str = field(default="", compare=False, repr=False)  # ACCEPT or NO_MENTION, where a correction settled it

    @property
    def id(self) -> str | None:
        return self.ids[0] if self.ids else None

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, index: int) -> Candidate:
        return self.candidates[index]

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)


class Match(NamedTuple):
    """A mention that the finder has found, with its offsets in characters."""

    start: int
    end: int
    label: str
    link: Link
