"""Static word vectors, which know that "renal" goes with "kidney" at the cost of a table look-up."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import Self

import numpy as np
import xxhash
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ..core.arrays import KeyIndex, Ragged, locate, quantized, text_hash, text_hashes
from ..core.errors import InputError
from ..core.kernels import compiled, frozen
from ..kb.normalize import plain_words, root_of, stems
from .sounds import sound_of

FILE_NAME = "word_vectors.safetensors"
GRAM_ROWS = 4096
MOST_WORDS = 100  # of one text
_MOST_GRAMS = 100
_SIGN = 1 << 63


def gram_rows(word: str) -> list[int]:
    """The rows of a word's hashed character 4-grams, whose mean stands in for a word that has no row."""
    padded = f"<{word}>"
    return [text_hash(padded[start : start + 4]) % GRAM_ROWS for start in range(max(1, len(padded) - 3))[:_MOST_GRAMS]]


@compiled
def _compact(
    table: np.ndarray, scales: np.ndarray, rows: np.ndarray, grams: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of the table. For each that is 0, the next word's `grams` are averaged instead."""
    found, found_scales = np.empty((len(rows), table.shape[1]), np.int8), np.empty(len(rows), np.float32)
    total, guessed = np.empty(table.shape[1], np.float32), 0
    for word, row in enumerate(rows):
        found_scales[word] = scales[row]
        for place in range(len(total)):
            found[word, place], total[place] = table[row, place], 0
        if not row:
            own, guessed, largest = grams[bounds[guessed] : bounds[guessed + 1]], guessed + 1, 1e-9
            for gram in own:
                for place in range(len(total)):
                    total[place] += scales[gram] * np.float32(table[gram, place])
            for value in total:
                largest = max(largest, abs(float(value)))
            found_scales[word] = largest / len(own) / 127
            for place in range(len(total)):
                found[word, place] = np.rint(total[place] * (127 / largest))
    return found, found_scales


class WordVectors:
    """An 8-bit table with a scale for each row: first the n-grams, then the stems, found by their hashes.

    It may also have two texts of pairs of words: `cognates`, a sound and its stem, and `translations`.
    """

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self._table, self._scales = frozen(arrays["table"]), frozen(arrays["scales"])
        self._index = KeyIndex.stored(arrays, "stems")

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

    def for_other_languages(self, words: list[str], translations: Mapping[str, str]) -> Self:
        """Able to translate some foreign stems, and to find `words` by sound: the first of those that sound alike."""
        cognates: dict[str, str] = {}
        for word in compress(words, self._rows_of(words)):
            cognates.setdefault(sound_of(word), word)
        texts = {"cognates": cognates, "translations": translations}
        lists = {name: " ".join(chain(*pairs.items())).encode() for name, pairs in texts.items()}
        return type(self)(self.arrays | {name: np.frombuffer(text, np.uint8) for name, text in lists.items()})

    def listed(self, name: str) -> list[str]:
        """The `cognates` or the `translations`, one pair after another."""
        return bytes(self.arrays.get(name, b"")).decode(errors="replace").split()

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
        )

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(save(self.arrays))

    @property
    def grams(self) -> np.ndarray:
        return self._rows(np.arange(GRAM_ROWS))

    @cached_property
    def key(self) -> str:
        return xxhash.xxh3_64_hexdigest(self._table.data)

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        return self._table[rows] * self._scales[rows, None]

    def _rows_of(self, words: list[str]) -> np.ndarray:
        """0 for a stem that has no row."""
        places, is_there = locate(self._index.keys, text_hashes(words))
        return self._index.rows[places] * is_there

    def stems(self, name: str) -> list[str]:
        return stems(plain_words(name))

    def as_words(self, names: Iterable[str]) -> tuple[Ragged, list[str]]:
        """Normalised names as rows of word numbers, and the stems that those number."""
        numbers: dict[str, int] = {}
        texts = (self.stems(name)[:MOST_WORDS] or name.split()[:1] if name else () for name in names)
        rows = Ragged.of([numbers.setdefault(word, len(numbers)) for word in words] for words in texts)
        return rows, list(numbers)

    def root_of(self, stem: str) -> str:
        return root_of(stem)

    def root_key(self, stem: str) -> int:
        """A hash of the stem's root. It is odd for codes: numbers and single letters, as in "hepatitis B"."""
        key = text_hash(self.root_of(stem)) << 1 | (len(stem) == 1 or stem.isdecimal())
        return (key + _SIGN) % (2 * _SIGN) - _SIGN

    def root_keys(self, stems: list[str]) -> np.ndarray:
        return np.fromiter(map(self.root_key, stems), np.int64, len(stems))

    def compact(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each stem's 8-bit vector, its scale, and whether it is only guessed from the stem's n-grams."""
        rows = self._rows_of(words)
        is_guessed = rows == 0
        grams = Ragged.of(map(gram_rows, compress(words, is_guessed.tolist())))
        return *_compact(self._table, self._scales, rows, grams.values, grams.offsets), is_guessed

    def known(self) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of the stems that have a vector of their own, and those vectors."""
        return self._index.keys, self._rows(self._index.rows)

    def words(self, words: list[str]) -> np.ndarray:
        table, scales, _ = self.compact(words)
        return table * scales[:, None]
