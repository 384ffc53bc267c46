"""The word of a vocabulary that an unknown word is one slip away from."""

import numpy as np

from ..core.kernels import compiled, inlined, place_of
from .lexicon import may_hold
from .tokens import SEED, hashed


@inlined
def _key_after(state: int, word: np.ndarray, start: int, lexicon: tuple[np.ndarray, ...]) -> int:
    filter_, stems, keys = lexicon
    for place in range(start, len(word)):
        state = hashed(state, word[place])
    if not may_hold(filter_, state):
        return 0
    place = place_of(stems, state)
    return keys[place] if place >= 0 else 0


@compiled
def corrected(codes: np.ndarray, bounds: np.ndarray, lexicon: tuple[np.ndarray, ...]) -> np.ndarray:
    """For each word, the key of a stem that differs by a swap, or by one letter after the first; else 0.

    `lexicon` is its filter, its sorted stems and their keys.
    """
    found = np.zeros(len(bounds) - 1, np.int64)
    for row in range(len(found)):
        word, state, key, replaced = codes[bounds[row] : bounds[row + 1]], SEED, 0, 0
        for place in range(1, len(word) + 1):
            state = hashed(state, word[place - 1])
            if place + 1 < len(word):
                swapped = hashed(hashed(state, word[place + 1]), word[place])
                key = key or _key_after(swapped, word, place + 2, lexicon)
            key = key or _key_after(state, word, place + 1, lexicon)
            for letter in range(97, 123):
                key = key or _key_after(hashed(state, letter), word, place, lexicon)
                replaced = replaced or _key_after(hashed(state, letter), word, place + 1, lexicon)
        found[row] = key or replaced  # a replaced letter most often makes another word
    return found
