"""What can be checked of a folder of format 1, which has no checksums: that its arrays are in range and agree."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from ..core.arrays import Arrays, KeyIndex, Ragged
from ..core.errors import InputError
from ..core.manifest import REMEDY

_BLOCK = 1 << 24
# The arrays that format 1's fingerprint is a hash of, in its order. Only the n-gram index is not among them.
_FINGERPRINTED = (
    "ids ids_offsets alt_ids alt_ids_offsets definitions definitions_offsets types types_offsets by_id_keys by_id_rows "
    "synonyms synonyms_offsets first_synonym synonym_concepts synonym_uses names names_offsets name_synonyms "
    "name_synonyms_offsets by_name_keys by_name_rows by_loose_name_keys by_loose_name_rows synonym_names"
)


@dataclass(frozen=True)
class Checker:
    """Each method raises unless an array is as described, and returns it."""

    record: Path
    arrays: Arrays
    facts: dict[str, Any]

    def require(self, condition: bool | np.bool_, fault: str, name: str | None = None, *others: str) -> None:
        """`others` are the arrays that `name` was compared with, and that could be the damaged ones."""
        if not condition:
            subject = "is damaged" + "".join(f", or {other}.npy is" for other in others)
            raise InputError(
                f"{subject}: {fault}; {REMEDY}", self.record.with_name(f"{name}.npy") if name else self.record
            )

    def array(self, name: str, dtype: type | tuple[type, ...], *shape: int | None) -> np.ndarray:
        """`shape` has None for a dimension of any size."""
        self.require(name in self.arrays, f"it does not list the array {name}")
        values = self.arrays[name]
        self.require(values.dtype in (dtype if isinstance(dtype, tuple) else (dtype,)), "it has the wrong type", name)
        fits = values.ndim == len(shape) and all(size in (None, values.shape[axis]) for axis, size in enumerate(shape))
        self.require(fits, "its size does not fit the vocabulary", name)
        return values

    def within(self, name: str, least: float, limit: float) -> np.ndarray:
        values = self.arrays[name]
        self.require(not values.size or least <= values.min() and values.max() < limit, "a value is out of range", name)
        return values

    def indices(self, name: str, count: int | None, limit: int) -> np.ndarray:
        self.array(name, np.int32, count)
        return self.within(name, 0, limit)

    def offsets(self, name: str, count: int | None, total: int, shortest: int = 0) -> np.ndarray:
        offsets = self.array(name, np.int64, None if count is None else count + 1)
        self.within(name, 0, total + 1)
        spans_all = len(offsets) > 1 and offsets[0] == 0 and offsets[-1] == total
        self.require(spans_all and np.diff(offsets).min() >= shortest, "its offsets are out of order", name)
        return offsets

    def ragged(self, name: str, count: int | None, limit: int, shortest: int = 0) -> Ragged:
        values = self.indices(name, None, limit)
        return Ragged(values, self.offsets(f"{name}_offsets", count, len(values), shortest))

    def strings(self, name: str, count: int | None, shortest: int = 0) -> int:
        """Returns how many there are."""
        data = self.array(name, np.uint8, None)
        offsets = self.offsets(f"{name}_offsets", count, len(data), shortest)
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            for start in range(0, len(data), _BLOCK):
                decoder.decode(data[start : start + _BLOCK].tobytes(), start + _BLOCK >= len(data))
        except UnicodeDecodeError:
            self.require(False, "it is not UTF-8", name)
        starts = data[offsets[offsets < len(data)]]
        self.require(not (starts & 0xC0 == 0x80).any(), "an offset cuts a character", f"{name}_offsets", name)
        return len(offsets) - 1

    def key_index(self, name: str, dtype: type, count: int | None, limit: int) -> KeyIndex:
        keys = self.array(f"{name}_keys", dtype, count)
        self.require((keys[1:] >= keys[:-1]).all(), "its keys are out of order", f"{name}_keys")
        return KeyIndex(keys, self.indices(f"{name}_rows", len(keys), limit))

    def permutation(self, name: str, count: int) -> np.ndarray:
        values, seen = self.indices(name, count, count), np.zeros(count, bool)
        seen[values] = True
        self.require(seen.all(), "it lists a row twice", name)
        return values

    def rising(self, rises: np.ndarray, offsets: np.ndarray, name: str, *others: str) -> None:
        """`rises` compares each value with the one before it, which must be lower unless a row starts there."""
        rises[offsets[(offsets > 0) & (offsets <= len(rises))] - 1] = True
        self.require(rises.all(), "a row is out of order", name, *others)


def check_vocabulary(checker: Checker) -> None:
    facts, types = checker.facts, checker.facts.get("types")
    sources = facts.get("sources")
    is_whole = isinstance(types, dict) and isinstance(sources, list) and all(isinstance(one, str) for one in sources)
    checker.require(is_whole, "it lacks its sources or its types")

    concepts = checker.strings("ids", None)
    checker.strings("alt_ids", concepts)
    checker.strings("definitions", concepts)
    checker.ragged("types", concepts, len(facts["types"]))
    checker.key_index("by_id", np.uint64, None, concepts)
    synonyms, names = checker.strings("synonyms", None, 1), checker.strings("names", None, 1)
    checker.offsets("first_synonym", concepts, synonyms, 1)
    checker.indices("synonym_concepts", synonyms, concepts)
    checker.indices("synonym_names", synonyms, names)
    uses = checker.indices("synonym_uses", synonyms, 1 << 31)
    checker.ragged("name_synonyms", names, synonyms, 1)
    checker.permutation("name_synonyms", synonyms)
    for name in ("by_name", "by_loose_name"):
        checker.key_index(name, np.uint64, names, names)
        checker.permutation(f"{name}_rows", names)
    _check_ngrams(checker, names)

    fingerprint = xxhash.xxh3_128(repr(types).encode())
    for name in _FINGERPRINTED.split():
        fingerprint.update(checker.arrays[name].data)
    if fingerprint.hexdigest() != facts.get("fingerprint"):
        cause = "its fingerprint does not match the arrays beside it, so it or one of them is damaged"
        raise InputError(f"{cause}; {REMEDY}", checker.record)
    counts = {"concepts": concepts, "synonyms": synonyms, "distinct_names": names}
    counts["annotated_mentions"] = int(np.count_nonzero(uses))
    checker.require(all(facts.get(key) == count for key, count in counts.items()), "its counts are not the arrays'")


def _check_ngrams(checker: Checker, names: int) -> None:
    for name in ("trigram_idf", "fourgram_idf"):
        grams = len(checker.array(name, np.float32, None))
        checker.require(grams > 0, "it is empty", name)
        checker.within(name, 0.999, np.log(1 + names) + 1.001)
    postings = checker.ragged("postings", grams, names)
    rows, weights = postings.values, checker.array("posting_weights", np.uint8, len(postings.values))
    rises = (weights[1:] < weights[:-1]) | (weights[1:] == weights[:-1]) & (rows[1:] > rows[:-1])
    checker.rising(rises, postings.offsets, "postings", "posting_weights", "postings_offsets")
