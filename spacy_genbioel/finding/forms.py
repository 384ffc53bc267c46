"""The forms in which the finder compares a word of a text with a word of a name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kb.normalize import FILLERS, NUMERALS, PREFIXES, normalize, root_of, stem_of
from .tokens import word_hashes

_PREFIXED = re.compile(rf"({PREFIXES})(?=[a-z]{{4}})")
_DISEASED = ("itis", "itic", "osis", "otic")  # a ureter is not ureteritis
_NO_HASH = word_hashes([""])[0]


class Forms(NamedTuple):
    spellings: list[str]  # normalised
    stems: list[str]
    keys: np.ndarray
    parts: np.ndarray  # [words, 2]: the keys of the prefix, or 0, and of the rest


def _parts(stems: Sequence[str]) -> np.ndarray:
    """A phrase's key is the sum of its words', whatever their order. Fillers have 0.

    A prefix counts as a word, so "pre-auricular" and "preauricular" have the same sum.
    """
    parts: list[str] = []
    for stem in stems:
        cut = prefixed.end() if (prefixed := _PREFIXED.match(stem)) else 0
        root = "" if stem in FILLERS else root_of(stem[cut:])
        root += "*" * (stem[cut + len(root) :] in _DISEASED)
        is_doubled = len(root) > 4 and root[-1] == root[-2] and root[-1] in "bdgmnprt"  # as in "scarring"
        parts += (root_of(stem[:cut]), root[: len(root) - is_doubled])
    return ((word_hashes(parts) ^ _NO_HASH) >> 7).reshape(-1, 2)  # so that no sum overflows


def forms_of(words: Sequence[str]) -> Forms:
    spellings = [word.lower() if word.isascii() and word.isalnum() else normalize(word) for word in words]
    spellings = [NUMERALS.get(word, word) if len(word) > 1 else word for word in spellings]
    stems = list(map(stem_of, spellings))
    parts = _parts(stems)
    return Forms(spellings, stems, parts.sum(1), parts)
