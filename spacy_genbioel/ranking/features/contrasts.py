"""Words by which the nearest name differs from the mention, and whether they turn its meaning."""

from array import array

import numpy as np

from ...core.kernels import compiled, holds, inlined
from ...embeddings.texts import Wordings, guessed_share
from ...embeddings.word_vectors import MOST_WORDS
from ...table import Columns, Queries
from .pairs import Pairs, feature

_NAMES = (
    "rival",
    "opposite",
    "opposite_prefix",
    "other_negation",
    "words_lacking",
    "words_added",
    "rarest_added",
    "name_unknown",
)
_MOST_WORDS = 12


def _rivals(queries: Queries) -> tuple[np.ndarray, np.ndarray]:
    """Each query's bounds among rows of (the root of one of its words, that of a rival word, its kind)."""
    bounds, found = [0], array("q")
    for name in queries.names:
        for stem in queries.indexes.word_vectors.stems(name)[:_MOST_WORDS]:
            found += queries.indexes.rival_roots(stem)
        bounds.append(len(found) // 3)
    return np.array(bounds), np.frombuffer(found, np.int64).reshape(-1, 3)


@compiled
def _differences(
    mentions: Wordings,
    names: Wordings,
    pairs: tuple[np.ndarray, ...],
    rivals: tuple[np.ndarray, ...],
    vocabulary: tuple[np.ndarray, ...],
) -> np.ndarray:
    (query, nearest), (bounds, opposed), (rarity, negating) = pairs, rivals, vocabulary
    table, roots = np.zeros((len(_NAMES), len(query)), np.float32), np.empty((2, MOST_WORDS), np.int64)
    for row, own in enumerate(query):
        mention = roots[0, : _fill_word_roots(mentions, own, roots[0])]
        name, negations = roots[1, : _fill_word_roots(names, nearest[row], roots[1])], 0
        for root in mention:
            negations += holds(negating, root)
            table[4, row] = min(table[4, row] + (not holds(name, root)), 4)
        for place, root in enumerate(name):
            negations -= holds(negating, root)
            if not holds(mention, root):
                table[5, row] = min(table[5, row] + 1, 4)
                table[6, row] = max(table[6, row], rarity[names.words[names.offsets[nearest[row]] + place]])
                for pair in range(bounds[own], bounds[own + 1]):
                    if opposed[pair, 1] == root and not holds(name, opposed[pair, 0]):
                        table[opposed[pair, 2], row] = 1
        table[3, row], table[7, row] = negations != 0, guessed_share(names, nearest[row])
    return table


@inlined
def _fill_word_roots(texts: Wordings, row: int, roots: np.ndarray) -> int:
    """Write a root for each of a text's words, repeats too. Returns how many there are."""
    first, count = texts.offsets[row], texts.offsets[row + 1] - texts.offsets[row]
    for place in range(count):
        roots[place] = texts.roots[texts.words[first + place]]
    return count


@feature(*_NAMES, "other_code")
def contrasts(pairs: Pairs) -> Columns:
    queries, indexes = pairs.queries, pairs.queries.indexes
    rows, vocabulary = (pairs.query, pairs.name), (indexes.word_rarity, indexes.negations)
    table = _differences(queries.wordings, indexes.embeddings.names, rows, queries.once(_rivals), vocabulary)
    return dict(zip(_NAMES, table, strict=True), other_code=pairs["lacks_code"] * pairs["adds_code"])
