"""Character n-gram search over the names.

Names are found by their 4-grams, which are selective enough that a few thousand postings do, and
ordered by the cosine of their 3-gram TF-IDF vectors, which forgives more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..progress import progress
from .arrays import Arrays, Ragged, Strings, best_per_group, offsets_of, run_starts, spread

_POSTINGS_PER_GRAM = 1500
_POSTINGS_PER_QUERY = 4000
_SHORTLIST = 32
_BUILD_CHUNK = 100_000
_QUERY_CHUNK = 32
_GRAM_BITS = 24
_GRAM_MASK = (1 << _GRAM_BITS) - 1
_ROW_MASK = (1 << 32) - 1


def _grams(texts: Strings, size: int, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each text's distinct hashed n-grams, with a space around the text, as sorted (row, gram)."""
    lengths, count = texts.lengths, len(texts)
    padded = np.full(len(texts.values) + 2 * count + size, ord(" "), np.uint32)
    padded[np.arange(len(texts.values)) + np.repeat(2 * np.arange(count) + 1, lengths)] = texts.values
    codes: np.ndarray = padded[: len(padded) - size + 1]
    for shift in range(1, size):
        codes = codes << 8 | padded[shift : len(codes) + shift]
    rows, starts = spread(texts.offsets[:-1] + 2 * np.arange(count), np.maximum(lengths + 3 - size, 0))
    keys = rows << _GRAM_BITS | (codes[starts] * np.uint32(2654435761)) >> (32 - bits)
    keys.sort()
    keys = keys[run_starts(keys)]
    return keys >> _GRAM_BITS, keys & _GRAM_MASK


def _chunks(names: Strings, task: str) -> Iterator[tuple[int, Strings]]:
    for start in progress(range(0, len(names), _BUILD_CHUNK), task, "blocks"):
        offsets = names.offsets[start : start + _BUILD_CHUNK + 1]
        yield start, Strings(names.values[offsets[0] : offsets[-1]], offsets - offsets[0])


@dataclass(frozen=True)
class GramWeights:
    """Inverse document frequencies of hashed n-grams."""

    size: int
    idf: np.ndarray

    @classmethod
    def fit(cls, names: Strings, size: int) -> Self:
        bits = min(max(len(names.values).bit_length(), 16), 14 + 2 * size)
        counts = np.zeros(1 << bits, np.int64)
        for _, chunk in _chunks(names, f"Counting {size}-grams"):
            counts += np.bincount(_grams(chunk, size, bits)[1], minlength=len(counts))
        return cls(size, (np.log((1 + len(names)) / (1 + counts)) + 1).astype(np.float32))

    def vectors(self, texts: Strings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Unit-length vectors as sorted (row, gram, weight)."""
        rows, grams = _grams(texts, self.size, len(self.idf).bit_length() - 1)
        weights = self.idf[grams]
        return rows, grams, weights / np.sqrt(np.bincount(rows, weights * weights))[rows]

    def compare(self, queries: Strings, query_of: np.ndarray, texts: Strings) -> np.ndarray:
        """For each text and its query, (cosine, share of the query that is matched, share of the text)."""
        query_rows, query_grams, query_weights = self.vectors(queries)
        rows, grams, weights = self.vectors(texts)
        if not len(query_rows):
            return np.zeros((len(texts), 3))
        known, wanted = query_rows << _GRAM_BITS | query_grams, query_of[rows] << _GRAM_BITS | grams
        places = np.minimum(known.searchsorted(wanted), len(known) - 1)
        shared = (known[places] == wanted).nonzero()[0]
        rows, left, right = rows[shared], query_weights[places[shared]], weights[shared]
        products = (left * right, left * left, right * right)
        return np.stack([np.bincount(rows, product, len(texts)) for product in products], axis=1)


@dataclass(frozen=True)
class LexicalIndex:
    names: Strings
    trigrams: GramWeights
    fourgrams: GramWeights
    postings: Ragged  # for each 4-gram, the names in which it weighs most, heaviest first
    posting_weights: np.ndarray

    @classmethod
    def build(cls, names: Strings) -> Self:
        fourgrams = GramWeights.fit(names, 4)
        kept = np.zeros(0, np.int64)
        fresh: list[np.ndarray] = []
        for start, chunk in _chunks(names, "Indexing names"):
            rows, grams, weights = fourgrams.vectors(chunk)
            fresh.append(grams << 40 | (255 - np.rint(weights * 255).astype(np.int64)) << 32 | rows + start)
            if len(fresh) == 10 or start + len(chunk) == len(names):
                kept = np.concatenate([kept, *fresh])
                fresh.clear()
                kept.sort()
                surplus = np.zeros(len(kept), bool)
                surplus[_POSTINGS_PER_GRAM:] = (kept[_POSTINGS_PER_GRAM:] ^ kept[:-_POSTINGS_PER_GRAM]) < 1 << 40
                kept = kept[~surplus]
        offsets = offsets_of(np.bincount(kept >> 40, minlength=len(fourgrams.idf)))
        postings = Ragged((kept & _ROW_MASK).astype(np.int32), offsets)
        return cls(names, GramWeights.fit(names, 3), fourgrams, postings, 255 - (kept >> 32).astype(np.uint8))

    @classmethod
    def stored(cls, names: Strings, arrays: Arrays) -> Self:
        trigrams, fourgrams = GramWeights(3, arrays["trigram_idf"]), GramWeights(4, arrays["fourgram_idf"])
        return cls(names, trigrams, fourgrams, Ragged.stored(arrays, "postings"), arrays["posting_weights"])

    def arrays(self) -> Arrays:
        return self.postings.arrays("postings") | {
            "posting_weights": self.posting_weights,
            "trigram_idf": self.trigrams.idf,
            "fourgram_idf": self.fourgrams.idf,
        }

    def compare(self, queries: list[str], query_of: np.ndarray, names: np.ndarray) -> np.ndarray:
        """`GramWeights.compare` for names of the vocabulary."""
        return self.trigrams.compare(Strings.of_texts(queries), query_of, self.names.take(names))

    def search(self, queries: list[str], count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each normalised query's nearest names, best first, as (place in `queries`, name)."""
        found_queries, found_names = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for start in range(0, len(queries), _QUERY_CHUNK):
            chunk = Strings.of_texts(queries[start : start + _QUERY_CHUNK])
            rows, names = self._shortlist(chunk, max(count, _SHORTLIST))
            best = best_per_group(rows, self.trigrams.compare(chunk, rows, self.names.take(names))[:, 0], count)
            found_queries.append(rows[best] + start)
            found_names.append(names[best])
        return np.concatenate(found_queries), np.concatenate(found_names)

    def _shortlist(self, queries: Strings, count: int) -> tuple[np.ndarray, np.ndarray]:
        rows, grams, weights = self.fourgrams.vectors(queries)
        starts = self.postings.offsets[grams]
        allowance = (_POSTINGS_PER_QUERY * 2 * weights**2).astype(np.int64) + 1
        which, positions = spread(starts, np.minimum(self.postings.offsets[grams + 1] - starts, allowance))
        if not len(which):
            return which, which
        # Packing (query, name, score) into one integer lets a plain sort do the grouping.
        scores = np.rint(weights * 255).astype(np.int64)[which] * self.posting_weights[positions]
        packed = (rows << 48)[which] | self.postings.values[positions].astype(np.int64) << 16 | scores
        packed.sort()
        pairs = packed >> 16
        firsts = run_starts(pairs)
        totals, pairs = np.add.reduceat(packed & 0xFFFF, firsts), pairs[firsts]
        ranked = (pairs >> 32) << 52 | ((1 << 19) - totals) << 32 | pairs & _ROW_MASK
        ranked.sort()
        bounds = ranked.searchsorted(np.arange(len(queries) + 1) << 52)
        rows, best = spread(bounds[:-1], np.minimum(np.diff(bounds), count))
        return rows, ranked[best] & _ROW_MASK
