"""Finding given phrases among tokens: a text's short forms, and a reviewer's wordings."""

from typing import NamedTuple, Self

import numpy as np

from ..core.kernels import compiled, place_of
from .tokens import GLUED, SEED, STOP, hashed


@compiled
def _keys(spellings: np.ndarray, offsets: np.ndarray, salts: np.ndarray) -> np.ndarray:
    """[2, tokens]: the key of each phrase up to each of its tokens, and whether that is its last."""
    found = np.zeros((2, len(spellings)), np.int64)
    for phrase, salt in enumerate(salts):
        key = hashed(SEED, salt)
        for token in range(offsets[phrase], offsets[phrase + 1]):
            key = hashed(key, spellings[token])
            found[0, token], found[1, token] = key, token + 1 == offsets[phrase + 1]
    return found


@compiled
def _find(
    keys: np.ndarray, is_whole: np.ndarray, spellings: np.ndarray, breaks: np.ndarray, salts: np.ndarray
) -> np.ndarray:
    found = [0][:0]
    for first in range(len(spellings)):
        key = hashed(SEED, salts[first])
        for last in range(first, first if breaks[first] == GLUED else len(spellings)):
            key = hashed(key, spellings[last])
            place = place_of(keys, key)
            if place < 0:
                break
            if is_whole[place] and breaks[last + 1] != GLUED:
                found += [first, last]
            if breaks[last + 1] > STOP:
                break
    return np.array(found).reshape(-1, 2)


class Phrases(NamedTuple):
    """A phrase is found only at tokens that have its salt, which can tie it to one text."""

    keys: np.ndarray  # sorted, of every phrase's every beginning
    is_whole: np.ndarray

    @classmethod
    def of(cls, spellings: np.ndarray, offsets: np.ndarray, salts: np.ndarray | None) -> Self:
        keys, is_whole = _keys(spellings, offsets, np.zeros(len(offsets) - 1, np.int64) if salts is None else salts)
        order = np.lexsort((-is_whole, keys))
        return cls(keys[order], is_whole[order])

    def find(self, spellings: np.ndarray, breaks: np.ndarray, salts: np.ndarray | None) -> np.ndarray:
        """Rows of (first token, last token), in order."""
        if not len(self.keys):
            return np.zeros((0, 2), np.int64)
        return _find(*self, spellings, breaks, np.zeros(len(spellings), np.int64) if salts is None else salts)
