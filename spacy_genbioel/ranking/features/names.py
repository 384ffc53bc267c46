"""How the proposed names of a concept compare with the mention."""

import numpy as np

from ...core.kernels import compiled
from ...embeddings.index import head_keys
from ...table import Columns
from .pairs import NAME_COLUMNS, Pairs, feature

_WIDEST_LEAD = 0.4
_HEADS = ("same_head", "share_of_head", "same_canonical_head", "share_of_canonical_head")
_SIMILARITIES = ("embedding", "cosine", "mention_aligned", "name_aligned")
_SCALED = (*(f"{name}_distance" for name in _SIMILARITIES), "embedding_lead", "cosine_lead")


@feature(*NAME_COLUMNS)
def best_values(pairs: Pairs) -> Columns:
    return pairs.computed


@compiled
def _heads(
    query: np.ndarray, names: tuple[np.ndarray, ...], disagrees: np.ndarray, own: np.ndarray, heads: np.ndarray
) -> np.ndarray:
    table, totals = np.empty((len(_HEADS), len(query)), np.float32), np.zeros((2, len(own)))
    for kind, rows in enumerate(names):
        for pair in range(len(query)):
            table[2 * kind, pair] = same = heads[rows[pair]] == own[query[pair]]
            table[2 * kind + 1, pair] = fitting = same and not disagrees[pair]
            totals[kind, query[pair]] += fitting
        for pair in range(len(query)):
            table[2 * kind + 1, pair] /= max(1, totals[kind, query[pair]])
    return table


@feature(*_HEADS)
def heads(pairs: Pairs) -> Columns:
    """Whether the main nouns agree, and how few other concepts that fit the label have that noun."""
    own, names = head_keys([query.text for query in pairs.queries.items]), (pairs.name, pairs.canonical_name)
    table = _heads(pairs.query, names, pairs["label_disagrees"], own, pairs.queries.indexes.embeddings.heads)
    return dict(zip(_HEADS, table, strict=True))


@compiled
def _scaled(query: np.ndarray, similarities: tuple[np.ndarray, ...]) -> np.ndarray:
    table, best = np.empty((len(_SCALED), len(query)), np.float32), np.zeros((2, query[-1] + 1, 2), np.float32)
    for kind, values in enumerate(similarities):
        for pair, value in enumerate(values):
            table[kind, pair] = np.log(np.float32(1.02) - min(value, np.float32(1)))
    for kind in range(2):
        values, own = similarities[kind], best[kind]
        for pair, row in enumerate(query):
            own[row, 1] = max(own[row, 1], min(own[row, 0], values[pair]))
            own[row, 0] = max(own[row, 0], values[pair])
        for pair, row in enumerate(query):
            table[len(similarities) + kind, pair] = min(max(values[pair] - own[row, 1], 0), _WIDEST_LEAD)
    return table


@feature(*_SCALED)
def scaled(pairs: Pairs) -> Columns:
    """A distance is on a log scale, since the step from 0.9 to 0.97 says more than that from 0.5 to 0.6.

    A lead is how far a pair is ahead of its query's others, if it is.
    """
    return dict(zip(_SCALED, _scaled(pairs.query, tuple(map(pairs.__getitem__, _SIMILARITIES))), strict=True))
