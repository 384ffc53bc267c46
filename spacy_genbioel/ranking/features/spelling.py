"""What tells a typo or another word form from a look-alike."""

import numpy as np

from ...core.kernels import compiled, inlined
from ...table import Columns
from .pairs import Pairs, feature

_MOST_BYTES = 64
_MOST_EDITS = 5
_NAMES = ("edits", "same_start", "longer_by", "same_sound", "same_consonants")
# Each byte as it sounds, or 0 for one that misspellings mostly change.
_SOUNDS = np.frombuffer(bytes.maketrans(b"kzyh ", b"csi" + bytes(2)), np.uint8)
_CONSONANTS = np.frombuffer(bytes.maketrans(b"kzaeiouyh ", b"cs" + bytes(8)), np.uint8)
_P, _H, _F, _NINE = b"phf9"


@inlined
def _edits(left: np.ndarray, right: np.ndarray, table: np.ndarray) -> int:
    """Insertions, deletions, replacements and swaps of neighbours, up to `_MOST_EDITS`."""
    for row in range(len(left) + 1):
        least = _MOST_EDITS
        for column in range(len(right) + 1):
            cost = max(row, column)
            if row and column:
                cost = min(table[row - 1, column], table[row, column - 1]) + 1
                cost = min(cost, table[row - 1, column - 1] + (left[row - 1] != right[column - 1]))
                if min(row, column) > 1 and left[row - 1] == right[column - 2] and left[row - 2] == right[column - 1]:
                    cost = min(cost, table[row - 2, column - 2] + 1)
            table[row, column], least = cost, min(least, cost)
        if least == _MOST_EDITS:
            return least
    return min(table[len(left), len(right)], _MOST_EDITS)


@inlined
def _next_sound(text: np.ndarray, place: int, sound_of: np.ndarray) -> tuple[int, int]:
    """From a place on, the first letter's sound that is not 0 or doubled, and the place after that."""
    while place < len(text):
        sound, place = sound_of[text[place]], place + 1
        if text[place - 1] == _P and place < len(text) and text[place] == _H:
            return _F, place
        if sound and (place == 1 or sound != sound_of[text[place - 2]] or text[place - 1] <= _NINE):
            return sound, place
    return 0, place


@inlined
def _sound_alike(left: np.ndarray, right: np.ndarray, sound_of: np.ndarray) -> bool:
    place, other_place = 0, 0
    while True:
        (sound, place), (other, other_place) = (
            _next_sound(left, place, sound_of),
            _next_sound(right, other_place, sound_of),
        )
        if sound != other or not sound:
            return sound == other


@compiled
def _compare(texts: tuple[np.ndarray, ...], query: np.ndarray, names: np.ndarray) -> np.ndarray:
    mention_bytes, mention_offsets, name_bytes, name_offsets = texts
    found, table = np.empty((len(names), 5), np.float32), np.empty((_MOST_BYTES + 1, _MOST_BYTES + 1), np.int32)
    for row in range(len(names)):
        left = mention_bytes[mention_offsets[query[row]] : mention_offsets[query[row] + 1]]
        right = name_bytes[name_offsets[names[row]] : name_offsets[names[row] + 1]]
        shared, longer = 0, max(len(left), len(right), 1)
        while shared < min(len(left), len(right)) and left[shared] == right[shared]:
            shared += 1
        is_near = abs(len(left) - len(right)) < _MOST_EDITS and longer - shared <= _MOST_BYTES
        found[row, 0] = _edits(left[shared:], right[shared:], table) if is_near else _MOST_EDITS
        found[row, 1], found[row, 2] = shared / longer, (len(right) - len(left)) / longer
        found[row, 3] = is_near and _sound_alike(left, right, _SOUNDS)
        found[row, 4] = is_near and _sound_alike(left, right, _CONSONANTS)
    return found


@feature(*_NAMES, "fewest_edits", "any_same_sound")
def spelling(pairs: Pairs) -> Columns:
    """Of the nearest name, and of any. A typo's vector is a guess, so the name that it misspells may not be nearest."""
    mentions, names, rows = pairs.queries.spellings, pairs.kb.names, pairs.rows
    texts = (mentions.values, mentions.offsets, names.values, names.offsets)
    table = _compare(texts, rows.query, pairs.kb.synonym_names[rows.synonym].astype(np.int64))
    return dict(
        zip(_NAMES, table[pairs.starts].T, strict=True),
        fewest_edits=np.minimum.reduceat(table[:, 0], pairs.starts),
        any_same_sound=pairs.maximum(table[:, 3]),
    )
