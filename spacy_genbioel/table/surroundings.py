"""What a query can know of its document."""

import re
from collections import Counter
from functools import cached_property

from ..mentions.organisms import clinical_signs, organisms_in

_WORD_START = re.compile(r"\b[^\W\d_]{3,6}")


def word_starts(text: str) -> set[str]:
    """The first letters of each word, which its other forms mostly share."""
    return set(_WORD_START.findall(text.lower()))


class Surroundings:
    def __init__(self, text: str, names: list[str], synonyms: list[int]) -> None:
        self._text = text
        self.names = names  # of the document's distinct mentions, normalised
        self.synonyms = synonyms  # those that exact matching settled

    @cached_property
    def word_starts(self) -> set[str]:
        return word_starts(self._text)

    @cached_property
    def organisms(self) -> Counter[int]:
        return organisms_in(self._text)

    @cached_property
    def opening_organisms(self) -> Counter[int]:
        """A paper's subject comes early, and the animals that it was tried in come last."""
        return organisms_in(self._text[: len(self._text) // 2])

    @cached_property
    def clinical_signs(self) -> int:
        return clinical_signs(self._text)
