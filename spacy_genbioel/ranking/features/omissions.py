"""How much it matters that the nearest name lacks some of the mention's words, or adds others."""

import numpy as np

from ...core.kernels import compiled, inlined, place_of, whole_dot
from ...embeddings.texts import Wordings
from ...embeddings.word_vectors import MOST_WORDS
from ...table import Columns
from .comparison import fill_roots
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


@inlined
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
                miss = max(
                    _ALIKE,
                    1 - whole_dot(left, right) / (np.sqrt(whole_dot(left, left) * whole_dot(right, right)) + 1e-9),
                )
                if place_of(alike, mentions.roots[word] + names.roots[other]) >= 0:
                    miss = _ALIKE
                misses[0, place] = min(misses[0, place], miss)
                misses[1, other_place] = min(misses[1, other_place], miss)


@inlined
def _fill_listed(names: Wordings, rows: np.ndarray, listed: np.ndarray) -> int:
    """Write each name's distinct roots, one name after another. Returns how many there are."""
    count = 0
    for row in rows:
        count += fill_roots(names, row, listed[count:])
    return count


@inlined
def _count(values: np.ndarray, wanted: int) -> int:
    count = 0
    for place in range(len(values)):
        count += values[place] == wanted
    return count


@compiled
def _compare(
    mentions: Wordings,
    names: Wordings,
    pairs: tuple[np.ndarray, ...],
    vocabulary: tuple[np.ndarray, ...],
    contrasts: tuple[np.ndarray, ...],
) -> np.ndarray:
    (query, concept, nearest), (first_synonym, synonym_names, rarity), (alike, roots, effects) = (
        pairs,
        vocabulary,
        contrasts,
    )
    table, misses = np.zeros((len(query), len(_NAMES)), np.float32), np.empty((2, MOST_WORDS), np.float32)
    buffer = np.empty(_MOST_SYNONYMS * MOST_WORDS, np.int64)
    for row in range(len(query)):
        found, own = table[row], mentions.words[mentions.offsets[query[row]] : mentions.offsets[query[row] + 1]]
        theirs, weights, qualifiers = (
            names.words[names.offsets[nearest[row]] : names.offsets[nearest[row] + 1]],
            1e-9,
            0,
        )
        synonyms = synonym_names[first_synonym[concept[row]] : first_synonym[concept[row] + 1]][:_MOST_SYNONYMS]
        canonical = buffer[: fill_roots(names, synonyms[0], buffer)]
        listed = buffer[: len(canonical) + _fill_listed(names, synonyms[1:], buffer[len(canonical) :])]
        _fill_misses(mentions, own, names, theirs, alike, misses)
        for place, word in enumerate(own):
            root, miss, direction = mentions.roots[word], misses[0, place], mentions.directions[word]
            if miss:
                effect = place_of(roots, root)
                same, narrower, is_qualifier = effects[effect, 0], effects[effect, 1], effects[effect, 2]
                qualifiers += is_qualifier > 0
                found[0] += miss * (1 - same) * (1 - is_qualifier)
                found[1] += miss * (1 - same - narrower) * (1 - is_qualifier)
                found[2] = max(found[2], miss * (1 - is_qualifier))
            share, weight = (
                _count(listed, root) / len(synonyms),
                np.sqrt(whole_dot(direction, direction)) * mentions.scales[word],
            )
            found[9] += weight * (share > 0)
            found[10] += weight * share
            found[11] += weight * _count(canonical, root)
            weights += weight
        found[9], found[10], found[11] = found[9] / weights, found[10] / weights, found[11] / weights
        for place, word in enumerate(theirs):
            miss = misses[1, place]
            if miss:
                effect = place_of(roots, names.roots[word])
                same, narrower = effects[effect, 0], effects[effect, 1]
                found[3] += miss * (1 - same)
                found[4] += miss * (1 - same - narrower)
                found[5] = max(found[5], miss)
                found[6] += miss * rarity[word]
                found[7] = max(found[7], miss * rarity[word] * _count(listed, names.roots[word]) / len(synonyms))
        found[12] = max(found[2], found[5]) < 2 * _ALIKE
        found[8] = qualifiers > 0 and found[12] > 0
    return table


@feature(*_NAMES)
def omissions(pairs: Pairs) -> Columns:
    kb, indexes = pairs.kb, pairs.queries.indexes
    rows, vocabulary = (
        (pairs.query, pairs.concept, pairs.name),
        (kb.first_synonym, kb.synonym_names, indexes.word_rarity),
    )
    contrasts = (indexes.alike_roots, *indexes.omissions)
    table = _compare(pairs.queries.wordings, indexes.embeddings.names, rows, vocabulary, contrasts)
    return dict(zip(_NAMES, np.minimum(table.T, 3), strict=True))
