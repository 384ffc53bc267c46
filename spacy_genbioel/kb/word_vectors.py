"""Static word vectors, which know that "renal" goes with "kidney" at the cost of a table look-up."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
import xxhash
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from torch.nn import functional

from ..errors import InputError
from .arrays import KeyIndex, Ragged, text_hash, text_hashes
from .normalize import stems

FILE_NAME = "word_vectors.safetensors"
GRAM_ROWS = 4096


def gram_rows(word: str) -> list[int]:
    """The rows of a word's hashed character 4-grams, whose mean stands in for a word that has no row."""
    padded = f"<{word}>"
    return [text_hash(padded[start : start + 4]) % GRAM_ROWS for start in range(max(1, len(padded) - 3))]


def as_words(names: Iterable[str]) -> tuple[Ragged, list[str]]:
    """Normalised names as rows of word numbers, and the words that those number."""
    numbers: dict[str, int] = {}
    rows = Ragged.of([numbers.setdefault(word, len(numbers)) for word in stems(name) or [name]] for name in names)
    return rows, list(numbers)


def pooled(rows: Ragged, table: torch.Tensor, mode: str) -> torch.Tensor:
    """The "sum" or "mean" of the table's vectors for each row."""
    return functional.embedding_bag(
        torch.from_numpy(rows.values).long(), table, torch.from_numpy(rows.offsets[:-1]), mode=mode
    )


class WordVectors:
    """An 8-bit table with a scale for each row: first the n-grams, then the stems, found by their hashes."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._table, self._scales = arrays["table"], arrays["scales"]
        self._index = KeyIndex.stored(arrays, "stems")
        self.grams = self._rows(np.arange(GRAM_ROWS))

    @classmethod
    def of(cls, grams: torch.Tensor, hashes: np.ndarray, words: torch.Tensor) -> Self:
        table = torch.cat([grams, words]).detach().numpy()
        scales = np.maximum(np.abs(table).max(1), 1e-9) / 127
        index = KeyIndex.of(hashes, GRAM_ROWS + np.arange(len(hashes)))
        return cls(
            {
                "table": np.rint(table / scales[:, None]).astype(np.int8),
                "scales": scales,
                **index.arrays("stems"),
            }
        )

    def updated(self, words: list[str], vectors: torch.Tensor) -> Self:
        hashes = text_hashes(words)
        kept = ~np.isin(self._index.keys, hashes)
        hashes = np.concatenate([self._index.keys[kept], hashes])
        return self.of(self.grams, hashes, torch.cat([self._rows(self._index.rows[kept]), vectors]))

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            return cls(load_file(folder / FILE_NAME))
        except (OSError, SafetensorError, KeyError) as error:
            raise InputError(f"is missing or truncated ({error})", folder / FILE_NAME) from None

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(save(self._arrays))

    @cached_property
    def key(self) -> str:
        return xxhash.xxh3_64_hexdigest(self._table.data)

    def _rows(self, rows: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(self._table[rows] * self._scales[rows, None])

    def words(self, words: list[str]) -> torch.Tensor:
        places, rows = self._index.find(text_hashes(words), 1)
        known = set(places.tolist())
        vectors = pooled(
            Ragged.of(() if place in known else gram_rows(word) for place, word in enumerate(words)),
            self.grams,
            "mean",
        )
        vectors[torch.from_numpy(places)] = self._rows(rows)
        return vectors

    def embed(self, names: Iterable[str]) -> torch.Tensor:
        """Unit vectors for normalised texts."""
        rows, words = as_words(names)
        return functional.normalize(pooled(rows, self.words(words), "sum"))

    def unknown_share(self, names: Iterable[str]) -> np.ndarray:
        """For each normalised text, the share of its words whose vectors are only guessed from their n-grams."""
        rows, words = as_words(names)
        is_unknown = np.ones(len(words))
        is_unknown[self._index.find(text_hashes(words), 1)[0]] = 0
        return np.add.reduceat(is_unknown[rows.values], rows.offsets[:-1]) / rows.lengths
