"""Static word vectors, which know that "renal" goes with "kidney" at the cost of a table look-up."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
import xxhash
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ..core.arrays import KeyIndex, Ragged, locate, quantized, text_hash, text_hashes
from ..core.errors import InputError
from ..core.lazy import lazy
from ..kb.normalize import plain_words, root_of, stems
from .sounds import sound_of

FILE_NAME = "word_vectors.safetensors"
GRAM_ROWS = 4096
MOST_WORDS = 100  # of one text
_MOST_GRAMS = 100
_WORDS_PER_BLOCK = 4096


def gram_rows(word: str) -> list[int]:
    """The rows of a word's hashed character 4-grams, whose mean stands in for a word that has no row."""
    padded = f"<{word}>"
    return [text_hash(padded[start : start + 4]) % GRAM_ROWS for start in range(max(1, len(padded) - 3))[:_MOST_GRAMS]]


def as_words(names: Iterable[str]) -> tuple[Ragged, list[str]]:
    """Normalised names as rows of word numbers, and the words that those number."""
    numbers: dict[str, int] = {}
    rows = Ragged.of(
        [numbers.setdefault(word, len(numbers)) for word in stems(plain_words(name))[:MOST_WORDS] or name.split()[:1]]
        for name in names
    )
    return rows, list(numbers)


class WordVectors:
    """An 8-bit table with a scale for each row: first the n-grams, then the stems, found by their hashes.

    It may also have `sounds`, the sorted hashes of the stems' sounds, and `sound_stems`, the hash of the stem for each.
    """

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self._table, self._scales = arrays["table"], arrays["scales"]
        self._index = KeyIndex.stored(arrays, "stems")
        self.grams = self._rows(np.arange(GRAM_ROWS))
        self.has_sounds = "sounds" in arrays

    @classmethod
    def of(cls, grams: np.ndarray, hashes: np.ndarray, words: np.ndarray) -> Self:
        table, scales = quantized(np.concatenate([grams, words]), np.int8)
        index = KeyIndex.of(hashes, GRAM_ROWS + np.arange(len(hashes)))
        return cls({"table": table, "scales": scales, **index.arrays("stems")})

    def updated(self, words: list[str], vectors: np.ndarray) -> Self:
        hashes = text_hashes(words)
        kept = ~np.isin(self._index.keys, hashes)
        hashes = np.concatenate([self._index.keys[kept], hashes])
        new = self.of(self.grams, hashes, np.concatenate([self._rows(self._index.rows[kept]), vectors]))
        return type(self)(self.arrays | new.arrays)

    def with_sounds(self, words: list[str]) -> Self:
        """Able to find these stems by their sounds. The first of those that sound alike is found."""
        words = [word for word, row in zip(words, self._rows_of(words), strict=True) if row]
        sounds, firsts = np.unique(text_hashes(map(sound_of, words)), return_index=True)
        return type(self)(self.arrays | {"sounds": sounds, "sound_stems": text_hashes(words)[firsts]})

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            vectors = cls(load_file(folder / FILE_NAME))
            is_sound = vectors._is_sound()
        except (OSError, SafetensorError, IndexError, KeyError, ValueError) as error:
            raise InputError(f"is missing, truncated or damaged ({error})", folder / FILE_NAME) from None
        if not is_sound:
            raise InputError("is damaged: its table and its index do not fit together", folder / FILE_NAME)
        return vectors

    def _is_sound(self) -> bool:
        keys, rows, scales = self._index.keys, self._index.rows, self._scales
        return bool(
            (self._table.dtype, len(scales), len(keys)) == (np.int8, len(self._table), len(rows))
            and np.array_equal(np.sort(rows), np.arange(GRAM_ROWS, len(scales)))
            and (keys[1:] >= keys[:-1]).all()
            and ((scales > 0) & (scales < 1e3)).all()
            and (not self.has_sounds or self.arrays["sounds"].shape == self.arrays["sound_stems"].shape)
        )

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(save(self.arrays))

    @lazy
    def key(self) -> str:
        return xxhash.xxh3_64_hexdigest(self._table.data)

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        return self._table[rows] * self._scales[rows, None]

    def _rows_by_hash(self, hashes: np.ndarray) -> np.ndarray:
        rows = np.zeros(len(hashes), np.int64)
        places, found = self._index.find(hashes, 1)
        rows[places] = found
        return rows

    def _rows_of(self, words: list[str]) -> np.ndarray:
        """0 for a stem that has no row."""
        return self._rows_by_hash(text_hashes(words))

    def rows_by_sound(self, sounds: np.ndarray) -> np.ndarray:
        places, is_there = locate(self.arrays["sounds"], sounds)
        return self._rows_by_hash(self.arrays["sound_stems"][places]) * is_there

    def root_of(self, stem: str) -> str:
        return root_of(stem)

    def root_keys(self, stems: list[str]) -> np.ndarray:
        """Hashes of the stems' roots. They are odd for codes: numbers and single letters, as in "hepatitis B"."""
        is_code = np.array([len(stem) == 1 or stem.isdecimal() for stem in stems], np.uint64)
        return (text_hashes(map(self.root_of, stems)) << np.uint64(1) | is_code).view(np.int64)

    def compact(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each stem's 8-bit vector, its scale, and whether it is only guessed from the stem's n-grams."""
        rows = self._rows_of(words)
        table, scales = self._table[rows], self._scales[rows]
        unknown = (rows == 0).nonzero()[0]
        for start in range(0, len(unknown), _WORDS_PER_BLOCK):
            places = unknown[start : start + _WORDS_PER_BLOCK]
            grams = Ragged.of(gram_rows(words[place]) for place in places)
            sums = np.add.reduceat(self.grams[grams.values], grams.offsets[:-1])
            table[places], scales[places] = quantized(sums / grams.lengths[:, None], np.int8)
        return table, scales, rows == 0

    def known(self) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of the stems that have a vector of their own, and those vectors."""
        return self._index.keys, self._rows(self._index.rows)

    def words(self, words: list[str]) -> np.ndarray:
        table, scales, _ = self.compact(words)
        return table * scales[:, None]
