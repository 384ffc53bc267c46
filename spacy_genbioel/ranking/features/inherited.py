"""A child seldom has its parent's synonyms: "acute heart attack" is named only "acute myocardial infarction"."""

import numpy as np

from ...core.kernels import compiled, inlined, place_of
from ...embeddings.texts import Wordings
from ...table import Columns
from ...table.candidates import pair_keys
from .comparison import nearest_word
from .pairs import Pairs, feature

_NAMES = ("inherited_words", "inherited_name", "inherited_gain")
_LEAST_PARENT = 0.75  # how much of a parent's name the mention must have


@inlined
def _worst_word(texts: Wordings, row: int, first: tuple[Wordings, int], second: tuple[Wordings, int]) -> float:
    """The least cosine of a text's word with the nearest of two other texts'."""
    worst = 1.0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        word = texts.words[position]
        own, other = nearest_word(texts, word, first[0], first[1]), nearest_word(texts, word, second[0], second[1])
        worst = min(worst, max(own, other))
    return worst


@compiled
def _compare(
    mentions: Wordings, names: Wordings, pairs: tuple[np.ndarray, ...], parents: tuple[np.ndarray, ...]
) -> np.ndarray:
    (keys, nearest, canonical, aligned), (offsets, values) = pairs, parents
    table = np.zeros((len(_NAMES), len(keys)), np.float32)
    for pair, key in enumerate(keys):
        query, concept = key >> 32, key & 0xFFFFFFFF
        for place in range(offsets[concept], offsets[concept + 1]):
            parent = place_of(keys, query << 32 | values[place])
            if parent >= 0 and aligned[parent] >= _LEAST_PARENT:
                said = (names, nearest[parent])
                words = _worst_word(mentions, query, said, (names, canonical[pair]))
                name = _worst_word(names, canonical[pair], (mentions, query), (names, canonical[parent]))
                if words + name > table[0, pair] + table[1, pair]:
                    table[0, pair], table[1, pair] = words, name
                    table[2, pair] = min(words, name) * (words - _worst_word(mentions, query, said, said))
    return table


@feature(*_NAMES)
def inherited(pairs: Pairs) -> Columns:
    """With a parent that is a candidate too: how well the two cover the mention, and it and the parent the child."""
    rows = (pair_keys(pairs.query, pairs.concept), pairs.name, pairs.canonical_name, pairs["name_aligned"])
    queries, parents = pairs.queries, pairs.kb.parents
    table = _compare(queries.wordings, queries.indexes.embeddings.names, rows, (parents.offsets, parents.values))
    return dict(zip(_NAMES, table, strict=True))
