"""What comes out of the linker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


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

    @property
    def id(self) -> str | None:
        return self.ids[0] if self.ids else None

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, index: int) -> Candidate:
        return self.candidates[index]

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)
