"""Names that a short, unknown word is one slip away from. Such a word shares too few n-grams with its name."""

from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from ..table import Candidates, Queries
from . import source

_LENGTHS = range(4, 8)


def _slips(word: str) -> Iterator[str]:
    """After the first letter: one dropped, added, or swapped with the next, or another vowel."""
    for place in range(1, len(word)):
        head, rest = word[:place], word[place:]
        yield from (head + rest[1:], head + rest[1:2] + rest[0] + rest[2:])
        yield from (head + letter + rest for letter in ascii_lowercase)
        yield from (head + vowel + rest[1:] for vowel in "aeiouy" if rest[0] in "aeiouy")


@source("typos")
def by_typos(queries: Queries, depth: int) -> Candidates:
    slips = [
        (row, slip)
        for row, (text, name, *_) in enumerate(queries.items)
        if len(name) in _LENGTHS and name.isalpha() and text[1:].islower() and queries.unknown_shares[row]
        for slip in _slips(name)
    ]
    if not slips:
        return Candidates.empty()
    places, names = queries.kb.exact_names([slip for _, slip in slips])
    return Candidates.of_names(queries.kb, np.array([slips[place][0] for place in places], np.int64), names)
