"""Texts as rows of words, and the sums of their vectors."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from ..core.kernels import compiled, dot
from .word_vectors import WordVectors, as_words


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
        return cls(rows.offsets, rows.values, *word_vectors.compact(stems), word_vectors.root_keys(stems))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Some texts' unit vectors."""
        return _vectors(self, rows)

    def guessed_shares(self) -> np.ndarray:
        """For each text, the share of its words that have no vector of their own."""
        lengths = self.offsets[1:] - self.offsets[:-1]
        rows = np.arange(len(lengths)).repeat(lengths)
        return np.bincount(rows, self.guessed[self.words], len(lengths)) / np.maximum(lengths, 1)


@compiled
def words_of(texts: Wordings, row: int) -> np.ndarray:
    return texts.words[texts.offsets[row] : texts.offsets[row + 1]]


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
def group_cosines(
    vectors: np.ndarray, vector_of: np.ndarray, texts: Wordings, rows: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For groups of texts and a unit vector for each group: each text's cosine, and that of each group's centroid."""
    found, centroids = np.empty(len(rows), np.float32), np.empty(len(vector_of), np.float32)
    total, centroid = np.empty(vectors.shape[1], np.float32), np.empty(vectors.shape[1], np.float32)
    for group in range(len(vector_of)):
        vector = vectors[vector_of[group]]
        for place in range(len(centroid)):
            centroid[place] = 0
        for number in range(bounds[group], bounds[group + 1]):
            length = _add_up(texts, rows[number], total)
            found[number], share = dot(total, vector) / length, np.float32(1 / length)
            for place in range(len(centroid)):
                centroid[place] += share * total[place]
        centroids[group] = dot(centroid, vector) / (np.sqrt(dot(centroid, centroid)) + 1e-9)
    return found, centroids
