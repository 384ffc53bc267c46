"""Words by which the nearest name differs from the mention, and whether they turn its meaning."""

import numpy as np

from ...core.arrays import offsets_of
from ...core.kernels import compiled, holds
from ...embeddings.texts import Wordings, words_of
from ...kb.normalize import plain_words, stems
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


def _rivals(queries: Queries) -> tuple[np.ndarray, ...]:
    """Each query's bounds in the others: the roots of its words, beside each that of a rival word, and its kind."""
    table = queries.indexes.rival_roots
    words = [stems(plain_words(name))[:_MOST_WORDS] for name in queries.names]
    found = [table(word) for own in words for word in own] or [np.zeros((3, 0), np.int64)]
    firsts = offsets_of(np.fromiter(map(len, words), np.int64))
    bounds = offsets_of(np.array([one.shape[1] for one in found]))[firsts]
    return bounds, *np.concatenate(found, axis=1)


@compiled
def _differences(
    mentions: Wordings,
    query: np.ndarray,
    names: Wordings,
    rows: np.ndarray,
    rivals: tuple[np.ndarray, ...],
    vocabulary: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    (bounds, own_roots, rival_roots, kinds), table = rivals, np.zeros((len(rows), len(_NAMES)), np.float32)
    rarity, negating = vocabulary
    for row in range(len(rows)):
        words = words_of(names, rows[row])
        name = names.roots[words]
        mention = mentions.roots[words_of(mentions, query[row])]
        negations = 0
        for root in mention:
            negations += holds(negating, root)
            table[row, 4] += not holds(name, root)
        for word, root in zip(words, name):  # noqa: B905 (Numba has no `strict`)
            negations -= holds(negating, root)
            if not holds(mention, root):
                table[row, 5], table[row, 6] = table[row, 5] + 1, max(table[row, 6], rarity[word])
                for pair in range(bounds[query[row]], bounds[query[row] + 1]):
                    if rival_roots[pair] == root and not holds(name, own_roots[pair]):
                        table[row, kinds[pair]] = 1
        table[row, 3], table[row, 7] = negations != 0, names.guessed[words].sum() / max(1, len(words))
    return np.minimum(table, 4)


@feature(*_NAMES, "other_code")
def contrasts(pairs: Pairs) -> Columns:
    queries, names = pairs.queries, pairs.kb.synonym_names[pairs.best.synonym].astype(np.int64)
    indexes, rivals = queries.indexes, queries.once(_rivals)
    vocabulary = (indexes.word_rarity, indexes.negations)
    table = _differences(queries.wordings, pairs.query, indexes.embeddings.names, names, rivals, vocabulary)
    return dict(zip(_NAMES, table.T, strict=True)) | {"other_code": pairs["lacks_code"] * pairs["adds_code"]}
