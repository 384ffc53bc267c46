"""How much it matters that the nearest name lacks some of the mention's words, or adds others."""

import numpy as np

from ...core.kernels import compiled, dot
from ...embeddings.texts import Wordings, words_of
from ...embeddings.word_vectors import MOST_WORDS
from ...table import Columns
from .pairs import Pairs, feature

_NAMES = (
    "lacking_meaning",
    "lacking_change",
    "mention_worst_word",
    "added_meaning",
    "added_change",
    "name_worst_word",
    "added_rarity",
    "added_essential",
    "lacks_only_qualifiers",
    "words_in_concept",
    "words_in_most_names",
    "words_in_canonical",
    "words_alike",
)
_MOST_SYNONYMS = 24
_ALIKE = 0.03  # how far apart two words are that stand for each other


@compiled
def _place(keys: np.ndarray, key: int) -> int:
    """Among sorted keys, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] == key:
            return middle
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return -1


@compiled
def _fill_misses(
    mentions: Wordings, own: np.ndarray, names: Wordings, theirs: np.ndarray, alike: np.ndarray, misses: np.ndarray
) -> None:
    """For each word of the mention, and then of the name, how far the other's nearest word is."""
    for place in range(max(len(own), len(theirs))):
        misses[0, place] = misses[1, place] = 1
    for place, word in enumerate(own):
        for other_place, other in enumerate(theirs):
            if mentions.roots[word] == names.roots[other]:
                misses[0, place] = misses[1, other_place] = 0
    for place, word in enumerate(own):
        for other_place, other in enumerate(theirs):
            if misses[0, place] and misses[1, other_place]:  # a word that is matched stands for no other
                left, right = mentions.directions[word], names.directions[other]
                miss = max(_ALIKE, 1 - dot(left, right) / (np.sqrt(dot(left, left) * dot(right, right)) + 1e-9))
                if _place(alike, mentions.roots[word] + names.roots[other]) >= 0:
                    miss = _ALIKE
                misses[0, place] = min(misses[0, place], miss)
                misses[1, other_place] = min(misses[1, other_place], miss)


@compiled
def _share(names: Wordings, rows: np.ndarray, root: int) -> float:
    """How many of some names have a root."""
    count = 0
    for row in rows:
        found = False
        for position in range(names.offsets[row], names.offsets[row + 1]):
            found |= names.roots[names.words[position]] == root
        count += found
    return count / len(rows)


@compiled
def _compare(
    mentions: Wordings,
    names: Wordings,
    pairs: tuple[np.ndarray, ...],
    vocabulary: tuple[np.ndarray, ...],
    contrasts: tuple[np.ndarray, ...],
) -> np.ndarray:
    (query, firsts, counts, nearest), (synonym_names, rarity), (alike, roots, effects) = pairs, vocabulary, contrasts
    table, misses = np.zeros((len(query), len(_NAMES)), np.float32), np.empty((2, MOST_WORDS), np.float32)
    for row in range(len(query)):
        found, own, theirs = table[row], words_of(mentions, query[row]), words_of(names, nearest[row])
        synonyms, weights, qualifiers = synonym_names[firsts[row] : firsts[row] + counts[row]], 1e-9, 0
        _fill_misses(mentions, own, names, theirs, alike, misses)
        for place, word in enumerate(own):
            root, miss, direction = mentions.roots[word], misses[0, place], mentions.directions[word]
            if miss:
                same, narrower, is_qualifier = effects[_place(roots, root)]
                qualifiers += is_qualifier > 0
                found[0] += miss * (1 - same) * (1 - is_qualifier)
                found[1] += miss * (1 - same - narrower) * (1 - is_qualifier)
                found[2] = max(found[2], miss * (1 - is_qualifier))
            share, weight = _share(names, synonyms, root), np.sqrt(dot(direction, direction)) * mentions.scales[word]
            found[9] += weight * (share > 0)
            found[10] += weight * share
            found[11] += weight * _share(names, synonyms[:1], root)
            weights += weight
        found[9], found[10], found[11] = found[9] / weights, found[10] / weights, found[11] / weights
        for place, word in enumerate(theirs):
            miss = misses[1, place]
            if miss:
                same, narrower, _ = effects[_place(roots, names.roots[word])]
                found[3] += miss * (1 - same)
                found[4] += miss * (1 - same - narrower)
                found[5] = max(found[5], miss)
                found[6] += miss * rarity[word]
                found[7] = max(found[7], miss * rarity[word] * _share(names, synonyms, names.roots[word]))
        found[12] = max(found[2], found[5]) < 2 * _ALIKE
        found[8] = qualifiers > 0 and found[12] > 0
    return table


@feature(*_NAMES)
def omissions(pairs: Pairs) -> Columns:
    kb, indexes = pairs.kb, pairs.queries.indexes
    firsts = kb.first_synonym[pairs.concept].astype(np.int64)
    counts = np.minimum(kb.first_synonym[pairs.concept + 1] - firsts, _MOST_SYNONYMS)
    rows = (pairs.query, firsts, counts, kb.synonym_names[pairs.best.synonym].astype(np.int64))
    vocabulary, contrasts = (kb.synonym_names, indexes.word_rarity), (indexes.alike_roots, *indexes.omissions)
    table = _compare(pairs.queries.wordings, indexes.embeddings.names, rows, vocabulary, contrasts)
    return dict(zip(_NAMES, np.minimum(table.T, 3), strict=True))
