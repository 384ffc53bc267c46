"""How near a concept's names, taken together, come to each of the mention's words; and with its parents' names."""

import numpy as np

from ...core.kernels import compiled, inlined, whole_dot
from ...embeddings.texts import Wordings
from ...table import Columns
from .comparison import nearest_word
from .pairs import Pairs, feature

_NAMES = ("concept_aligned", "concept_worst_word", "family_aligned", "family_worst_word")
_MOST_NAMES, _MOST_PARENTS, _MOST_PARENT_NAMES = 8, 2, 4


@inlined
def _nearest_in(mentions: Wordings, word: int, names: Wordings, rows: np.ndarray, nearest: float) -> float:
    for row in rows:
        if nearest < 1:
            nearest = max(nearest, nearest_word(mentions, word, names, row))
    return nearest


@compiled
def _compare(
    mentions: Wordings, names: Wordings, pairs: tuple[np.ndarray, ...], kb: tuple[np.ndarray, ...]
) -> np.ndarray:
    (query, concept, nearest), (firsts, synonym_names, offsets, parents) = pairs, kb
    table = np.ones((len(_NAMES), len(query)), np.float32)
    for pair, row in enumerate(concept):
        own_total, family_total, weights = 0.0, 0.0, 1e-9
        listed = synonym_names[firsts[row] : min(firsts[row + 1], firsts[row] + _MOST_NAMES)]
        for word in mentions.words[mentions.offsets[query[pair]] : mentions.offsets[query[pair] + 1]]:
            own = family = _nearest_in(
                mentions, word, names, listed, nearest_word(mentions, word, names, nearest[pair])
            )
            for parent in parents[offsets[row] : min(offsets[row + 1], offsets[row] + _MOST_PARENTS)]:
                end = min(firsts[parent + 1], firsts[parent] + _MOST_PARENT_NAMES)
                family = _nearest_in(mentions, word, names, synonym_names[firsts[parent] : end], family)
            weight = np.sqrt(whole_dot(mentions.directions[word], mentions.directions[word])) * mentions.scales[word]
            own_total, family_total, weights = (
                own_total + weight * own,
                family_total + weight * family,
                weights + weight,
            )
            table[1, pair], table[3, pair] = min(table[1, pair], own), min(table[3, pair], family)
        table[0, pair], table[2, pair] = own_total / weights, family_total / weights
    return table


@feature(*_NAMES)
def coverage(pairs: Pairs) -> Columns:
    kb, queries = pairs.kb, pairs.queries
    arrays = (kb.first_synonym, kb.synonym_names, kb.parents.offsets, kb.parents.values)
    table = _compare(
        queries.wordings, queries.indexes.embeddings.names, (pairs.query, pairs.concept, pairs.name), arrays
    )
    return dict(zip(_NAMES, table, strict=True))
