"""Character n-gram search over the names.

Names are found by their 4-grams, which are selective enough that a few thousand postings do, and
ordered by the cosine of their 3-gram TF-IDF vectors, which forgives more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Arrays, Ragged, Strings, offsets_of
from ..core.kernels import NOTHING, compiled, frozen, inlined, keep_best, kept_items, nearest_items
from ..core.progress import progress

_POSTINGS_PER_GRAM = 1500
_POSTINGS_PER_QUERY = 4000
_SHORTLIST = 32
_BUILD_CHUNK = 100_000
_MOST_BYTES = 4096
_TALLY_SLOTS = 1 << 14  # more than a query can visit: twice its postings, and one for each gram
_SPACE = ord(" ")


@compiled
def _gram_set(longest: int) -> np.ndarray:
    """An open-addressed table of `stamp << 32 | gram`. Other stamps count as empty, so it needs no clearing."""
    slots = 256
    while slots < 4 * min(longest, _MOST_BYTES):
        slots *= 2
    return np.zeros(slots, np.int64)


@inlined
def _slot(table: np.ndarray, entry: int) -> int:
    slot = entry & len(table) - 1
    while np.uint64((table[slot] ^ entry) - 1) < np.uint64(0xFFFFFFFF):  # the same stamp and another gram, in one test
        slot = slot + 1 & len(table) - 1
    return slot


@inlined
def _fill_grams(text: np.ndarray, size: int, kinds: int, table: np.ndarray, stamp: int, grams: np.ndarray) -> int:
    """Write the distinct hashed n-grams of " text ", also into the table. Returns how many there are."""
    length, code, count = min(len(text), _MOST_BYTES), _SPACE, 0
    for place in range(length + 1):
        code = (code << 8 | (text[place] if place < length else _SPACE)) & (1 << 8 * size) - 1
        if place + 2 >= size:
            grams[count] = gram = (code * 2654435761 & 0xFFFFFFFF) * kinds >> 32
            slot = _slot(table, stamp << 32 | gram)
            count += table[slot] >> 32 != stamp
            table[slot] = stamp << 32 | gram
    return count


@compiled
def _vectors(data: np.ndarray, offsets: np.ndarray, size: int, idf: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sparse unit vectors, as (offsets, grams, weights)."""
    grams, weights = np.empty(len(data), np.int32), np.empty(len(data), np.float32)
    bounds, longest = np.zeros(len(offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        longest = max(longest, offsets[row + 1] - offsets[row])
    table = _gram_set(longest)
    for row in range(len(offsets) - 1):
        text, start, total = data[offsets[row] : offsets[row + 1]], bounds[row], 0.0
        bounds[row + 1] = start + _fill_grams(text, size, len(idf), table, row + 1, grams[start:])
        for place in range(start, bounds[row + 1]):
            weights[place] = idf[grams[place]]
            total += weights[place] ** 2
        for place in range(start, bounds[row + 1]):
            weights[place] /= np.sqrt(total)
    return bounds, grams[: bounds[-1]], weights[: bounds[-1]]


@compiled
def _compare(texts: tuple[np.ndarray, ...], query_of: np.ndarray, names: np.ndarray, idf: np.ndarray) -> np.ndarray:
    (query_data, bounds, data, offsets), longest = texts, 0
    for row, query in enumerate(query_of):
        longest = max(longest, bounds[query + 1] - bounds[query], offsets[names[row] + 1] - offsets[names[row]])
    asked, seen, grams = _gram_set(longest), _gram_set(longest), np.empty(longest, np.int32)
    table, stamp, query_total = np.empty((3, len(names)), np.float32), 0, 0.0
    for row, query in enumerate(query_of):
        if not row or query != query_of[row - 1]:
            stamp, query_total = row + 1, 1e-9
            for place in range(
                _fill_grams(query_data[bounds[query] : bounds[query + 1]], 3, len(idf), asked, stamp, grams)
            ):
                query_total += idf[grams[place]] ** 2
        shared, total = 0.0, 1e-9
        for place in range(
            _fill_grams(data[offsets[names[row]] : offsets[names[row] + 1]], 3, len(idf), seen, row + 1, grams)
        ):
            weight = idf[grams[place]] ** 2
            total += weight
            shared += weight * (asked[_slot(asked, stamp << 32 | grams[place])] >> 32 == stamp)
        table[0, row] = shared / np.sqrt(query_total * total)
        table[1, row], table[2, row] = shared / query_total, shared / total
    return table


@inlined
def _tally(
    names: np.ndarray, weights: np.ndarray, weight: int, tally: np.ndarray, visited: np.ndarray, used: int
) -> int:
    """Add some postings to a table of `(name + 1) << 32 | total`. Returns how many slots are used by now."""
    for posting in range(len(names)):
        key = np.int64(names[posting]) + 1
        slot = key * 2654435761 >> 18 & _TALLY_SLOTS - 1
        while (tally[slot] >> 32) * ((tally[slot] >> 32) ^ key):  # one test, which seldom holds, not two that often do
            slot = slot + 1 & _TALLY_SLOTS - 1
        visited[np.uint64(used)] = slot
        used += tally[slot] == 0
        tally[slot] = (tally[slot] | key << 32) + weight * weights[posting]
    return used


@compiled
def _shortlist(
    queries: tuple[np.ndarray, ...], postings: tuple[np.ndarray, ...], idf: np.ndarray, size: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    (bounds, grams, weights), (offsets, names, name_weights) = _vectors(queries[0], queries[1], size, idf), postings
    best = np.full((len(bounds) - 1, count), NOTHING, np.int64)
    tally, visited = np.zeros(_TALLY_SLOTS, np.int64), np.empty(_TALLY_SLOTS, np.uint16)
    for query in range(len(best)):
        used, own = 0, best[query]
        for place in range(bounds[query], bounds[query + 1]):
            start, weight = offsets[grams[place]], int(weights[place] * 255 + 0.5)
            end = min(offsets[grams[place] + 1], start + int(2 * _POSTINGS_PER_QUERY * weights[place] ** 2) + 1)
            used = _tally(names[start:end], name_weights[start:end], weight, tally, visited, used)
        least = -1
        for place in range(used):
            entry, tally[visited[place]] = tally[visited[place]], 0
            if entry & 0xFFFFFFFF >= least:
                least = keep_best(own, entry & 0xFFFFFFFF, (entry >> 32) - 1)
    return kept_items(best)


def _vectors_of(texts: Strings, size: int, idf: np.ndarray) -> tuple[np.ndarray, ...]:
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

    def compare(self, queries: Strings, query_of: np.ndarray, names: np.ndarray) -> np.ndarray:
        """[3, names]: each one's cosine with its normalised query, and the matched shares of the query and of it."""
        texts = (queries.values, queries.offsets, self.names.values, self.names.offsets)
        return _compare(texts, query_of, names.astype(np.int64, copy=False), self.trigram_idf)

    def search(self, queries: Strings, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each normalised query's nearest names, best first, as (place in `queries`, name)."""
        texts, postings = (
            (queries.values, queries.offsets),
            (self.postings.offsets, self.postings.values, self.posting_weights),
        )
        owners, names = _shortlist(texts, postings, self.fourgram_idf, 4, max(count, _SHORTLIST))
        return nearest_items(owners, names, self.compare(queries, owners, names)[0], count)
