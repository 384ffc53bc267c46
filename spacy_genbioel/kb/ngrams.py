"""Character n-gram search over the names.

Names are found by their 4-grams, which are selective enough that a few thousand postings do, and
ordered by the cosine of their 3-gram TF-IDF vectors, which forgives more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Arrays, Ragged, Strings, best_per_group, offsets_of
from ..core.kernels import NOTHING, compiled, frozen, holds, keep_best, kept_items
from ..core.progress import progress

_POSTINGS_PER_GRAM = 1500
_POSTINGS_PER_QUERY = 4000
_SHORTLIST = 32
_BUILD_CHUNK = 100_000
_MOST_BYTES = 4096
_TALLY_SLOTS = 1 << 14  # more than a query can visit: twice its postings, and one for each gram
_SPACE = ord(" ")


@compiled
def _fill_vector(text: np.ndarray, size: int, idf: np.ndarray, grams: np.ndarray, weights: np.ndarray) -> int:
    """Write the distinct hashed n-grams of " text ", with unit-length weights. Returns how many there are."""
    length, code, count, total = min(len(text), _MOST_BYTES), _SPACE, 0, 0.0
    for place in range(length + 1):
        code = (code << 8 | (text[place] if place < length else _SPACE)) & (1 << 8 * size) - 1
        gram = (code * 2654435761 & 0xFFFFFFFF) * len(idf) >> 32
        if place + 2 >= size and not holds(grams[:count], gram):
            grams[count] = gram
            count += 1
    for place in range(count):
        weights[place] = idf[grams[place]]
        total += weights[place] ** 2
    for place in range(count):
        weights[place] /= np.sqrt(total)
    return count


@compiled
def _vectors(data: np.ndarray, offsets: np.ndarray, size: int, idf: np.ndarray) -> tuple[np.ndarray, ...]:
    grams, weights = np.empty(len(data), np.int32), np.empty(len(data), np.float32)
    bounds = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        text, start = data[offsets[row] : offsets[row + 1]], bounds[row]
        bounds[row + 1] = start + _fill_vector(text, size, idf, grams[start:], weights[start:])
    return bounds, grams[: bounds[-1]], weights[: bounds[-1]]


@compiled
def _compare(
    queries: tuple[np.ndarray, ...], query_of: np.ndarray, names: np.ndarray, store: tuple[np.ndarray, ...]
) -> np.ndarray:
    (bounds, query_grams, query_weights), (data, offsets, idf) = queries, store
    grams, weights = np.empty(_MOST_BYTES, np.int32), np.empty(_MOST_BYTES, np.float32)
    table = np.zeros((len(names), 3), np.float32)
    for row in range(len(names)):
        count = _fill_vector(data[offsets[names[row]] : offsets[names[row] + 1]], 3, idf, grams, weights)
        for place in range(bounds[query_of[row]], bounds[query_of[row] + 1]):
            if holds(grams[:count], query_grams[place]):
                left, right = query_weights[place], idf[query_grams[place]] * weights[0] / idf[grams[0]]
                table[row, 0] += left * right
                table[row, 1] += left * left
                table[row, 2] += right * right
    return table


@compiled
def _shortlist(queries: tuple[np.ndarray, ...], postings: tuple[np.ndarray, ...], count: int) -> np.ndarray:
    (bounds, grams, weights), (offsets, names, name_weights) = queries, postings
    best = np.full((len(bounds) - 1, count), NOTHING, np.int64)
    tally, visited = np.zeros(_TALLY_SLOTS, np.int64), np.empty(_TALLY_SLOTS, np.int32)  # (name + 1) << 32 | total
    for query in range(len(best)):
        used, own = 0, best[query]
        for place in range(bounds[query], bounds[query + 1]):
            start, weight = offsets[grams[place]], int(weights[place] * 255 + 0.5)
            allowance = int(2 * _POSTINGS_PER_QUERY * weights[place] ** 2) + 1
            for posting in range(start, min(offsets[grams[place] + 1], start + allowance)):
                key = names[posting] + 1
                slot = key * 2654435761 >> 18 & _TALLY_SLOTS - 1
                while tally[slot] and tally[slot] >> 32 != key:
                    slot = slot + 1 & _TALLY_SLOTS - 1
                visited[used] = slot
                used += tally[slot] == 0
                tally[slot] = (tally[slot] | key << 32) + weight * name_weights[posting]
        for slot in visited[:used]:
            if tally[slot] & 0xFFFFFFFF >= own[-1] >> 32:
                keep_best(own, tally[slot] & 0xFFFFFFFF, (tally[slot] >> 32) - 1)
            tally[slot] = 0
    return best


def _vectors_of(texts: Strings, size: int, idf: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sparse rows, as (offsets, grams, weights)."""
    return _vectors(frozen(texts.values), frozen(texts.offsets), size, frozen(idf))


def _chunks(names: Strings, task: str) -> Iterator[tuple[int, Strings]]:
    for start in progress(range(0, len(names), _BUILD_CHUNK), task, "blocks"):
        offsets = names.offsets[start : start + _BUILD_CHUNK + 1]
        yield start, Strings(names.values[offsets[0] : offsets[-1]], offsets - offsets[0])


def _fit_idf(names: Strings, size: int) -> np.ndarray:
    """Inverse document frequencies of hashed n-grams."""
    bits = min(max(len(names.values).bit_length(), 16), 14 + 2 * size)
    counts, equal = np.zeros(1 << bits, np.int64), np.ones(1 << bits, np.float32)
    for _, chunk in _chunks(names, f"Counting {size}-grams"):
        counts += np.bincount(_vectors_of(chunk, size, equal)[1], minlength=len(counts))
    return (np.log((1 + len(names)) / (1 + counts)) + 1).astype(np.float32)


@dataclass(frozen=True)
class LexicalIndex:
    names: Strings
    trigram_idf: np.ndarray
    fourgram_idf: np.ndarray
    postings: Ragged  # for each 4-gram, the names in which it weighs most, heaviest first
    posting_weights: np.ndarray

    @classmethod
    def build(cls, names: Strings) -> Self:
        idf = _fit_idf(names, 4)
        kept = np.zeros(0, np.int64)
        fresh: list[np.ndarray] = []
        for start, chunk in _chunks(names, "Indexing names"):
            bounds, grams, weights = _vectors_of(chunk, 4, idf)
            rows = np.repeat(start + np.arange(len(chunk)), np.diff(bounds))
            fresh.append(grams.astype(np.int64) << 40 | (255 - np.rint(weights * 255).astype(np.int64)) << 32 | rows)
            if len(fresh) == 10 or start + len(chunk) == len(names):
                kept = np.concatenate([kept, *fresh])
                fresh.clear()
                kept.sort()
                surplus = np.zeros(len(kept), bool)
                surplus[_POSTINGS_PER_GRAM:] = (kept[_POSTINGS_PER_GRAM:] ^ kept[:-_POSTINGS_PER_GRAM]) < 1 << 40
                kept = kept[~surplus]
        postings = Ragged(kept.astype(np.int32), offsets_of(np.bincount(kept >> 40, minlength=len(idf))))
        return cls(names, _fit_idf(names, 3), idf, postings, 255 - (kept >> 32).astype(np.uint8))

    @classmethod
    def stored(cls, names: Strings, arrays: Arrays) -> Self:
        postings = Ragged.stored(arrays, "postings")
        return cls(names, arrays["trigram_idf"], arrays["fourgram_idf"], postings, arrays["posting_weights"])

    def arrays(self) -> Arrays:
        return self.postings.arrays("postings") | {
            "posting_weights": self.posting_weights,
            "trigram_idf": self.trigram_idf,
            "fourgram_idf": self.fourgram_idf,
        }

    def compare(self, queries: list[str], query_of: np.ndarray, names: np.ndarray) -> np.ndarray:
        """For each name and its normalised query, (cosine, share of the query that is matched, share of the name)."""
        vectors = _vectors_of(Strings.of_texts(queries), 3, self.trigram_idf)
        store = (self.names.values, self.names.offsets, self.trigram_idf)
        return _compare(vectors, query_of, names.astype(np.int64, copy=False), store)

    def search(self, queries: list[str], count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each normalised query's nearest names, best first, as (place in `queries`, name)."""
        vectors = _vectors_of(Strings.of_texts(queries), 4, self.fourgram_idf)
        postings = (self.postings.offsets, self.postings.values, self.posting_weights)
        owners, names = kept_items(_shortlist(vectors, postings, max(count, _SHORTLIST)))
        best = best_per_group(owners, self.compare(queries, owners, names)[:, 0], count)
        return owners[best], names[best]
