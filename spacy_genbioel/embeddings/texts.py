"""Texts as rows of words, and the sums of their vectors."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from ..core.kernels import compiled, dot, inlined
from .word_vectors import WordVectors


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
        rows, stems = word_vectors.as_words(texts)
        return cls(rows.offsets, rows.values, *word_vectors.compact(stems), word_vectors.root_keys(stems))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Some texts' unit vectors."""
        return _vectors(self, rows)


@inlined
def guessed_share(texts: Wordings, row: int) -> float:
    """The share of a text's words that have no vector of their own."""
    count = 0
    for position in range(texts.offsets[row], texts.offsets[row + 1]):
        count += texts.guessed[texts.words[position]]
    return count / max(1, texts.offsets[row + 1] - texts.offsets[row])


@compiled
def guessed_shares(texts: Wordings, count: int) -> np.ndarray:
    """For the first texts."""
    shares = np.empty(count)
    for row in range(count):
        shares[row] = guessed_share(texts, row)
    return shares


@inlined
def add_up(texts: Wordings, row: int, total: np.ndarray) -> float:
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
        length = np.float32(add_up(texts, rows[number], vector))
        for place in range(len(vector)):
            vector[place] /= length
    return vectors


@inlined
def cosine(vector: np.ndarray, texts: Wordings, row: int, total: np.ndarray) -> float:
    """Of a text with a unit vector. It leaves the text's own vector in `total`."""
    length = add_up(texts, row, total)
    return float(dot(total, vector) / length)


@compiled
def cosines(vectors: np.ndarray, vector_of: np.ndarray, texts: Wordings, rows: np.ndarray) -> np.ndarray:
    """For each of some texts, its cosine with a unit vector."""
    found, total = np.empty(len(rows), np.float32), np.empty(vectors.shape[1], np.float32)
    for number in range(len(rows)):
        found[number] = cosine(vectors[vector_of[number]], texts, rows[number], total)
    return found
