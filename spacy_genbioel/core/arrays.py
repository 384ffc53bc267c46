"""Flat arrays: rows of varying length, columns of strings, and sorted keys."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import xxhash

from .kernels import compiled, first_at_least, frozen

Arrays = dict[str, np.ndarray]


def text_hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode())


def text_digest(text: str) -> str:
    return f"{text_hash(text):016x}"


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, texts)), np.uint64)


def quantized(vectors: np.ndarray, dtype: type[np.signedinteger]) -> tuple[np.ndarray, np.ndarray]:
    """Rows as integers that use the type's whole range, and each row's scale."""
    scales = (np.maximum(np.abs(vectors).max(1), 1e-9) / np.iinfo(dtype).max).astype(np.float32)
    return np.rint(vectors / scales[:, None]).astype(dtype), scales


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def spread(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in the given ranges, as (which range, position)."""
    rows = np.arange(len(starts)).repeat(lengths)
    return rows, np.arange(len(rows)) + (starts - lengths.cumsum() + lengths)[rows]


def unpack(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two numbers in `high << 32 | low`, a form in which pairs sort as one integer."""
    return keys >> 32, keys & 0xFFFFFFFF


def run_starts(sorted_keys: np.ndarray) -> np.ndarray:
    is_start = np.ones(len(sorted_keys), bool)
    np.not_equal(sorted_keys[1:], sorted_keys[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def distinct(keys: np.ndarray) -> np.ndarray:
    """What `np.unique` gives, several times sooner."""
    keys = np.sort(keys)
    return keys[run_starts(keys)]


def locate(sorted_keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A place among the keys for each wanted one, and whether it is there."""
    places = sorted_keys.searchsorted(wanted, "right") - 1
    return places, sorted_keys[places] == wanted


def rank_within(groups: np.ndarray) -> np.ndarray:
    """Each item's place in its group; `groups` is sorted."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def best_per_group(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """Indices of each group's `count` highest scores, by group and then best first. Ties keep their order."""
    order = np.lexsort((-scores, groups))
    return order[rank_within(groups[order]) < count]


@dataclass(frozen=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, rows: Iterable[Iterable[int]]) -> Self:
        values, offsets = array("i"), array("q", [0])
        for row in rows:
            values.extend(row)
            offsets.append(len(values))
        return cls(np.asarray(values), np.asarray(offsets))

    @classmethod
    def grouping(cls, groups: np.ndarray, count: int) -> Self:
        """Row `g` lists the places where `groups` is `g`."""
        places = np.argsort(groups, kind="stable").astype(np.int32)
        return cls(places, offsets_of(np.bincount(groups, minlength=count)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    @classmethod
    def stored(cls, arrays: Arrays, name: str) -> Self:
        return cls(arrays[name], arrays[f"{name}_offsets"])

    def arrays(self, name: str) -> Arrays:
        return {name: self.values, f"{name}_offsets": self.offsets}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def row(self, index: int) -> np.ndarray:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of some rows, as (place in `rows`, value)."""
        starts = self.offsets[rows]
        places, positions = spread(starts, self.offsets[rows + 1] - starts)
        return places, self.values[positions]

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.gather(rows)[1], offsets_of(self.offsets[rows + 1] - self.offsets[rows]))


class Strings(Ragged):
    """Rows of UTF-8."""

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> Self:
        """Read-only, as stored ones are, so that a compiled loop serves both."""
        data, offsets = bytearray(), array("q", [0])
        for text in texts:
            data += text.encode()
            offsets.append(len(data))
        return cls(np.frombuffer(memoryview(data).toreadonly(), np.uint8), np.frombuffer(offsets.tobytes(), np.int64))

    def __getitem__(self, index: int) -> str:
        return self.row(index).tobytes().decode()

    def texts(self, rows: np.ndarray) -> list[str]:
        data = self.values.data
        bounds = zip(self.offsets[rows].tolist(), self.offsets[rows + 1].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in bounds]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 65536):
            yield from self.texts(np.arange(start, min(start + 65536, len(self))))


@compiled
def _matches(keys: np.ndarray, wanted: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    starts, counts, total = np.empty(len(wanted), np.int64), np.zeros(len(wanted), np.int64), 0
    for place, key in enumerate(wanted):
        starts[place] = start = first_at_least(keys, key)
        while counts[place] < min(most, len(keys) - start) and keys[start + counts[place]] == key:
            counts[place], total = counts[place] + 1, total + 1
    places, positions, total = np.empty(total, np.int64), np.empty(total, np.int64), 0
    for place in range(len(wanted)):
        for position in range(starts[place], starts[place] + counts[place]):
            places[total], positions[total], total = place, position, total + 1
    return places, positions


@dataclass(frozen=True)
class KeyIndex:
    """Finds the rows that were filed under an integer key."""

    keys: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, rows: np.ndarray | None = None) -> Self:
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], (order if rows is None else rows[order]).astype(np.int32))

    @classmethod
    def stored(cls, arrays: Arrays, name: str) -> Self:
        return cls(arrays[f"{name}_keys"], arrays[f"{name}_rows"])

    def arrays(self, name: str) -> Arrays:
        return {f"{name}_keys": self.keys, f"{name}_rows": self.rows}

    def find(self, keys: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` matches for each key, as (place in `keys`, row)."""
        keys = keys.astype(self.keys.dtype, copy=False)  # or NumPy would convert the whole index
        places, positions = _matches(frozen(self.keys), keys, most or len(self.keys))
        return places, self.rows[positions]
