"""How alike a mention and a name are, word by word."""

import numpy as np

from ...core.kernels import compiled, holds, inlined, whole_dot
from ...embeddings.texts import Wordings, cosine
from ...embeddings.word_vectors import MOST_WORDS

WORD_COLUMNS = (
    "embedding",
    "same_words",
    "mention_words_found",
    "name_words_found",
    "completed_by_context",
    "lacks_code",
    "adds_code",
    "mention_aligned",
    "name_aligned",
    "mention_unaligned",
    "name_unaligned",
)


@inlined
def fill_roots(texts: Wordings, row: int, roots: np.ndarray) -> int:
    """Write a text's distinct roots. Returns how many there are."""
    count = 0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        roots[count] = texts.roots[texts.words[position]]
        count += not holds(roots[:count], roots[count])
    return count


@inlined
def _overlap(mention: np.ndarray, name: np.ndarray, around: np.ndarray, features: np.ndarray) -> None:
    shared, completed, lacks_code, adds_code = 0, True, False, False
    for root in mention:
        is_shared = holds(name, root)
        shared += is_shared
        lacks_code |= root & 1 == 1 and not is_shared
    for root in name:
        if not holds(mention, root):
            completed &= holds(around, root)
            adds_code |= root & 1 == 1
    features[0] = shared == len(mention) == len(name)
    features[1], features[2] = shared / max(1, len(mention)), shared / max(1, len(name))
    features[3], features[4], features[5] = completed and shared < len(name), lacks_code, adds_code


@inlined
def nearest_word(texts: Wordings, word: int, others: Wordings, other_row: int) -> float:
    """A word's cosine with the nearest word of another text; 1 for the same root."""
    first, end = others.offsets[other_row], others.offsets[other_row + 1]
    for position in range(first, end):
        if others.roots[others.words[position]] == texts.roots[word]:
            return 1.0
    own, nearest = texts.directions[word], 0.0
    length = np.sqrt(whole_dot(own, own)) + 1e-9
    for position in range(first, end):
        theirs = others.directions[others.words[position]]
        nearest = max(nearest, whole_dot(own, theirs) / (length * np.sqrt(whole_dot(theirs, theirs)) + 1e-9))
    return nearest


@inlined
def _align(texts: Wordings, row: int, others: Wordings, other_row: int) -> tuple[float, float]:
    """Match each word to the other text's nearest. Returns the weighted mean cosine, and the weightiest miss."""
    total, weights, worst = 0.0, 1e-9, 0.0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        word = texts.words[position]
        own, nearest = texts.directions[word], nearest_word(texts, word, others, other_row)
        weight = (np.sqrt(whole_dot(own, own)) + 1e-9) * texts.scales[word]
        total, weights, worst = total + weight * nearest, weights + weight, max(worst, weight * (1 - nearest))
    return total / weights, worst


@compiled
def compare_words(
    mentions: Wordings, vectors: np.ndarray, mention_of: np.ndarray, names: Wordings, rows: np.ndarray
) -> np.ndarray:
    """`WORD_COLUMNS` for some names. `mentions` holds each vector's text, and then the words around each."""
    table, roots = np.empty((len(rows), len(WORD_COLUMNS)), np.float32), np.empty((3, MOST_WORDS), np.int64)
    total, own, around = np.empty(vectors.shape[1], np.float32), 0, 0
    for number in range(len(rows)):
        mention, name, features = mention_of[number], rows[number], table[number]
        if not number or mention != mention_of[number - 1]:
            own, around = (
                fill_roots(mentions, mention, roots[0]),
                fill_roots(mentions, len(vectors) + mention, roots[2]),
            )
        elif name == rows[number - 1]:  # a name that many concepts share
            for column in range(len(features)):
                features[column] = table[number - 1, column]
            continue
        features[0] = cosine(vectors[mention], names, name, total)
        _overlap(roots[0, :own], roots[1, : fill_roots(names, name, roots[1])], roots[2, :around], features[1:])
        features[7], features[9] = _align(mentions, mention, names, name)
        features[8], features[10] = _align(names, name, mentions, mention)
    return table


@compiled
def names_aligned(names: Wordings, rows: np.ndarray, texts: Wordings, text_of: np.ndarray) -> np.ndarray:
    """For each of some names, how near the words of a text come to its own."""
    found = np.empty(len(rows), np.float32)
    for number in range(len(rows)):
        found[number] = _align(names, rows[number], texts, text_of[number])[0]
    return found
