"""Splitting texts and names alike into runs of letters or of digits."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import offsets_of
from ..core.kernels import compiled, inlined

# What stands between two tokens, from the weakest break to the strongest. Of several signs, the strongest counts.
GLUED, HYPHEN, SPACE, DOT, SLASH, OPENING, CLOSING, COMMA, LINE, SIGN, COLON, STOP, EDGE = range(13)
LOWER, TITLE, UPPER, MIXED = range(4)
_SMALL, _CAPITAL, _MARK, _DIGIT, _GREEK, _ALONE = range(16, 22)
_SIGNS = {
    HYPHEN: "-‐‑‒–−_'’′®™",
    DOT: ".",
    SLASH: "/",
    OPENING: "([{",
    CLOSING: ")]}",
    COMMA: ",，、",
    LINE: "\n\v\f\x85\u2028",
    COLON: ":：",
    STOP: ";!?|•·\t。；\u2029",
    SPACE: '"“”‘\r',
    _MARK: "\u00ad\u200b\ufeff",
    _ALONE: "+",
}
_UNSPACED = ((0x0E00, 0x0EFF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF))  # each character is a token
_CATEGORIES = {"Lu": _CAPITAL, "Lt": _CAPITAL, "L": _SMALL, "M": _MARK, "N": _DIGIT, "Z": SPACE}
SEED, _MULTIPLIER = 0x0BF29CE484222325, 0x2545F4914F6CDD1D


class Tokens(NamedTuple):
    """The tokens of several texts, with offsets into all of them joined."""

    starts: np.ndarray
    ends: np.ndarray
    hashes: np.ndarray  # blind to the case of ASCII letters
    shapes: np.ndarray
    breaks: np.ndarray  # before each token, and after the last


@cache
def _classes() -> np.ndarray:
    categories = list(map(unicodedata.category, map(chr, range(0x10000))))
    known = {name: _CATEGORIES.get(name, _CATEGORIES.get(name[0], SIGN)) for name in set(categories)}
    classes = np.fromiter(map(known.__getitem__, categories), np.uint8)
    greek = classes[0x391:0x3CF]
    greek[greek >= _SMALL] = _GREEK
    for first, last in _UNSPACED:
        classes[first : last + 1] = _ALONE
    for kind, signs in _SIGNS.items():
        classes[list(map(ord, signs))] = kind
    return classes


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """All the texts' characters, and each text's bounds among them."""
    joined = "".join(texts).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(joined, np.uint32), offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))


@inlined
def hashed(state: int, value: int) -> int:
    """One more step of an ordered hash."""
    mixed = (np.uint64(state) ^ np.uint64(value)) * np.uint64(_MULTIPLIER)
    return int(np.int64(mixed ^ mixed >> np.uint64(29)))


@compiled
def _hash_rows(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    hashes = np.full(len(bounds) - 1, SEED, np.int64)
    for row in range(len(hashes)):
        for place in range(bounds[row], bounds[row + 1]):
            hashes[row] = hashed(hashes[row], codes[place])
    return hashes


def word_hashes(words: Sequence[str]) -> np.ndarray:
    return _hash_rows(*code_points(words))


@inlined
def _class_of(code: int, classes: np.ndarray) -> int:
    return classes[code] if code < 0x10000 else _ALONE if 0x20000 <= code < 0x40000 else SIGN


@compiled
def _split(codes: np.ndarray, bounds: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, ...]:
    starts, ends, hashes = (
        np.empty(len(codes), np.int64),
        np.empty(len(codes), np.int64),
        np.empty(len(codes), np.int64),
    )
    shapes, breaks, count = np.empty(len(codes), np.uint8), np.empty(len(codes) + 1, np.uint8), 0
    for text in range(len(bounds) - 1):
        place, end, gap, lines, spaced, dotted = bounds[text], bounds[text + 1], EDGE, 0, False, False
        while place < end:
            kind = _class_of(codes[place], classes)
            if kind < _SMALL or kind == _MARK:
                lines, spaced, dotted = lines + (kind == LINE), spaced or kind == SPACE, dotted or kind == DOT
                is_dash = spaced and codes[place] in (45, 0x2013)
                gap = max(gap, SIGN if is_dash else GLUED if kind == _MARK else kind)
                place += 1
                continue
            # The dot of "E. coli" or "0.5" ends no sentence.
            if gap < STOP and (
                lines > 1 or (dotted and (spaced or lines > 0) and not _is_initial(codes, ends, starts, count))
            ):
                gap = STOP
            start, state, capitals, group = place, SEED, 0, _SMALL if kind == _CAPITAL else kind
            while place < end and (place == start or group != _ALONE):
                code = int(np.int64(codes[place]))
                own = _class_of(code, classes)
                if own != group and not (own == _MARK or (own == _CAPITAL and group == _SMALL)):
                    break
                capitals += own == _CAPITAL
                state = hashed(state, code + 32 * (65 <= code <= 90))
                place += 1
            if place - start == 1 and codes[start] == 115 and gap == HYPHEN and codes[start - 1] in (39, 0x2019):
                ends[count - 1] = place  # a possessive
            else:
                is_title = capitals == 1 and kind == _CAPITAL and place - start > 1
                shape = LOWER if not capitals else TITLE if is_title else UPPER if capitals == place - start else MIXED
                starts[count], ends[count], hashes[count], shapes[count] = start, place, state, shape
                breaks[count] = HYPHEN if gap == GLUED and group == _ALONE and codes[start] != 43 else gap
                count += 1
            gap, lines, spaced, dotted = HYPHEN if group == _ALONE else GLUED, 0, False, False
    breaks[count] = EDGE
    return starts[:count].copy(), ends[:count].copy(), hashes[:count].copy(), shapes[:count], breaks[: count + 1]


@inlined
def _is_initial(codes: np.ndarray, ends: np.ndarray, starts: np.ndarray, count: int) -> bool:
    """Whether the last token is a capital letter, or "St"."""
    first, length = codes[starts[count - 1]], ends[count - 1] - starts[count - 1]
    return (length == 1 and 65 <= first <= 90) or (length == 2 and first == 83 and codes[ends[count - 1] - 1] == 116)


def tokenize(texts: Sequence[str]) -> tuple[Tokens, np.ndarray]:
    """The tokens, and the offset at which each text starts."""
    codes, bounds = code_points(texts)
    return Tokens(*_split(codes, bounds, _classes())), bounds
