"""Texts as rows of words, and how alike two of them are, word by word."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import text_hashes
from ..core.kernels import compiled, dot, holds
from ..kb.normalize import root_of
from .word_vectors import MOST_WORDS, WordVectors, as_words

WORD_FEATURES = (
    "meaning",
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


def root_keys(stems: list[str]) -> np.ndarray:
    """Hashes of the stems' roots. They are odd for codes: numbers and single letters, as in "hepatitis B"."""
    is_code = np.array([len(stem) == 1 or stem.isdecimal() for stem in stems], np.uint64)
    return (text_hashes(map(root_of, stems)) << np.uint64(1) | is_code).view(np.int64)


class Wordings(NamedTuple):
    """Text `i` is the words `words[offsets[i]:offsets[i + 1]]`, which are rows of the other arrays."""

    offsets: np.ndarray
    words: np.ndarray
    directions: np.ndarray  # 8-bit
    scales: np.ndarray
    guessed: np.ndarray
    roots: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str], word_vectors: WordVectors) -> Self:
        """From normalised texts."""
        rows, stems = as_words(texts)
        return cls(rows.offsets, rows.values, *word_vectors.compact(stems), root_keys(stems))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Some texts' unit vectors."""
        return _vectors(self, rows)

    def guessed_shares(self) -> np.ndarray:
        """For each text, the share of its words that have no vector of their own."""
        lengths = self.offsets[1:] - self.offsets[:-1]
        rows = np.arange(len(lengths)).repeat(lengths)
        return np.bincount(rows, self.guessed[self.words], len(lengths)) / np.maximum(lengths, 1)


@compiled
def _add_up(texts: Wordings, row: int, total: np.ndarray) -> float:
    """Write the sum of a text's word vectors. Returns its length."""
    for place in range(len(total)):
        total[place] = 0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        word = texts.words[position]
        scale, direction = texts.scales[word], texts.directions[word]
        for place in range(len(total)):
            total[place] += scale * np.float32(direction[place])
    return np.sqrt(dot(total, total)) + 1e-9


@compiled
def _vectors(texts: Wordings, rows: np.ndarray) -> np.ndarray:
    vectors = np.empty((len(rows), texts.directions.shape[1]), np.float32)
    for number in range(len(rows)):
        vector = vectors[number]
        length = np.float32(_add_up(texts, rows[number], vector))
        for place in range(len(vector)):
            vector[place] /= length
    return vectors


@compiled
def cosines(vectors: np.ndarray, vector_of: np.ndarray, texts: Wordings, rows: np.ndarray) -> np.ndarray:
    """For each of some texts, its cosine with a unit vector."""
    found, total = np.empty(len(rows), np.float32), np.empty(vectors.shape[1], np.float32)
    for number in range(len(rows)):
        length = _add_up(texts, rows[number], total)
        found[number] = dot(total, vectors[vector_of[number]]) / length
    return found


@compiled
def _fill_roots(texts: Wordings, row: int, roots: np.ndarray) -> np.ndarray:
    """A text's distinct roots, at the start of `roots`."""
    count = 0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        roots[count] = texts.roots[texts.words[position]]
        count += not holds(roots[:count], roots[count])
    return roots[:count]


@compiled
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


@compiled
def _align(texts: Wordings, row: int, others: Wordings, other_row: int) -> tuple[float, float]:
    """Match each word to the other text's nearest. Returns the weighted mean cosine, and the weightiest miss."""
    total, weights, worst = 0.0, 1e-9, 0.0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        word, nearest = texts.words[position], 0.0
        own = texts.directions[word]
        length = np.sqrt(dot(own, own)) + 1e-9
        for other_position in range(others.offsets[other_row], others.offsets[other_row + 1]):
            other = others.words[other_position]
            if others.roots[other] == texts.roots[word]:
                nearest = 1.0
                break
            theirs = others.directions[other]
            nearest = max(nearest, dot(own, theirs) / (length * np.sqrt(dot(theirs, theirs)) + 1e-9))
        weight = length * texts.scales[word]
        total, weights, worst = total + weight * nearest, weights + weight, max(worst, weight * (1 - nearest))
    return total / weights, worst


@compiled
def word_table(
    mentions: Wordings, vectors: np.ndarray, mention_of: np.ndarray, names: Wordings, rows: np.ndarray
) -> np.ndarray:
    """`WORD_FEATURES` for some names. `mentions` holds each vector's text, and then the words around each."""
    table, roots = np.empty((len(rows), len(WORD_FEATURES)), np.float32), np.empty((3, MOST_WORDS), np.int64)
    meanings = cosines(vectors, mention_of, names, rows)
    for number in range(len(rows)):
        mention, name, features = mention_of[number], rows[number], table[number]
        features[0] = meanings[number]
        around = _fill_roots(mentions, len(vectors) + mention, roots[2])
        _overlap(_fill_roots(mentions, mention, roots[0]), _fill_roots(names, name, roots[1]), around, features[1:])
        features[7], features[9] = _align(mentions, mention, names, name)
        features[8], features[10] = _align(names, name, mentions, mention)
    return table
