"""What tells a typo or another word form from a look-alike."""

import numpy as np

from ...core.arrays import Strings
from ...core.kernels import compiled, frozen
from ...table import Columns
from .pairs import Pairs, feature

_MOST_BYTES = 64
_MOST_EDITS = 5


@compiled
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


@compiled
def _compare(texts: tuple[np.ndarray, ...], query: np.ndarray, names: np.ndarray) -> np.ndarray:
    mention_bytes, mention_offsets, name_bytes, name_offsets = texts
    found, table = np.empty((len(names), 3), np.float32), np.empty((_MOST_BYTES + 1, _MOST_BYTES + 1), np.int32)
    for row in range(len(names)):
        left = mention_bytes[mention_offsets[query[row]] : mention_offsets[query[row] + 1]]
        right = name_bytes[name_offsets[names[row]] : name_offsets[names[row] + 1]]
        shared, longer = 0, max(len(left), len(right), 1)
        while shared < min(len(left), len(right)) and left[shared] == right[shared]:
            shared += 1
        is_near = abs(len(left) - len(right)) < _MOST_EDITS and longer - shared <= _MOST_BYTES
        found[row, 0] = _edits(left[shared:], right[shared:], table) if is_near else _MOST_EDITS
        found[row, 1], found[row, 2] = shared / longer, (len(right) - len(left)) / longer
    return found


@feature("edits", "same_start", "longer_by")
def spelling(pairs: Pairs) -> Columns:
    mentions, names = Strings.of_texts(pairs.queries.names), pairs.kb.names
    texts = tuple(map(frozen, (mentions.values, mentions.offsets, names.values, names.offsets)))
    table = _compare(texts, pairs.query, pairs.kb.synonym_names[pairs.best.synonym].astype(np.int64))
    return dict(zip(("edits", "same_start", "longer_by"), table.T, strict=True))
