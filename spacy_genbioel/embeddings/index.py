"""The names as words, and a search for those whose word vectors add up to nearly a given vector.

No name's vector is stored, only the signs of its coordinates. A search reads those of a few clusters, and adds up
the vectors of the closest names again.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from ..core.arrays import Arrays, Ragged, text_hashes
from ..core.kernels import NOTHING, compiled, dot, frozen, inlined, item_of, keep_best, kept_items, nearest_items
from ..core.progress import progress
from ..kb.consistency import Checker
from ..kb.normalize import head_of
from ..kb.store import open_index, save_index
from ..kb.vocabulary import Vocabulary
from .texts import Wordings, cosines
from .word_vectors import MOST_WORDS, WordVectors

RECORD = "words.json"
_NAMES_PER_CLUSTER = 400
_MOST_CLUSTERS = 2048
_SAMPLES_PER_CLUSTER = 24
_FEWEST_PROBES, _MOST_PROBES = 5, 24
_NAMES_PER_SEARCH = 8000  # the probes stop here, once there have been the fewest
_SHORTLIST = 64
_SCORED_AT_ONCE = 512
_BLOCK = 100_000
_SCALE = 300  # a unit vector's coordinates stay below 127 / 300


def head_keys(texts: list[str]) -> np.ndarray:
    """Numbers that are equal for texts with the same main noun."""
    return text_hashes(map(head_of, texts)).astype(np.uint16)


def _bits(flags: np.ndarray) -> np.ndarray:
    """Each row's flags, 64 to a number."""
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1)
    return packed.view(np.uint64)


def _nearest(vectors: torch.Tensor, centers: torch.Tensor) -> torch.Tensor:
    # NumPy's argmax is several times faster than PyTorch's.
    return torch.cat([torch.from_numpy((block @ centers.T).numpy().argmax(1)) for block in vectors.split(512)])


def _cluster(names: Wordings, total: int) -> torch.Tensor:
    """A few rounds of spherical k-means on a sample."""
    count = min(_MOST_CLUSTERS, total // _NAMES_PER_CLUSTER + 1)
    sample = torch.from_numpy(
        names.vectors(np.random.default_rng(0).permutation(total)[: count * _SAMPLES_PER_CLUSTER])
    )
    centers = sample[:count]
    for _ in range(5):
        centers = functional.normalize(centers.index_add(0, _nearest(sample, centers), sample))
    return centers


@inlined
def _count_bits(bits: np.uint64) -> int:
    """In the form that compilers turn into one instruction."""
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(bits * np.uint64(0x0101010101010101) >> np.uint64(56)))


@inlined
def _fill_masks(vector: np.ndarray, masks: np.ndarray) -> None:
    """A unit vector's signs, and which of its coordinates are large, laid out as `_bits` does."""
    masks[:] = 0
    for place, value in enumerate(vector):
        masks[0, place >> 6] |= np.uint64(value > 0) << np.uint64(place & 63 ^ 7)
        masks[1, place >> 6] |= np.uint64(value * value > np.float32(0.7 / len(vector))) << np.uint64(place & 63 ^ 7)


@inlined
def _fill_agreements(signs: np.ndarray, masks: np.ndarray, parts: int, scores: np.ndarray) -> None:
    """The large coordinates count three times."""
    for row in range(len(scores)):
        score = 0
        for part in range(parts):
            same = ~(signs[np.uint64(row * parts + part)] ^ masks[0, part])
            score += _count_bits(same) + 2 * _count_bits(same & masks[1, part])
        scores[row] = score


@compiled
def _shortlist(
    vectors: np.ndarray, index: tuple[np.ndarray, ...], parts: tuple[int, ...], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The names whose signs agree most with each vector's, as (place in `vectors`, name).

    `parts` has an item for each number of a name's signs. The compiler knows a tuple's length, and unrolls by it.
    """
    (centers, bounds, members, signs), best = index, np.full((len(vectors), count), NOTHING, np.int64)
    probes, flat = np.empty(min(_MOST_PROBES, len(centers)), np.int64), signs.reshape(-1)
    masks, scores = np.empty((2, len(parts)), np.uint64), np.empty(_SCORED_AT_ONCE, np.int64)
    for query in range(len(vectors)):
        vector, own, read, least = vectors[query], best[query], 0, -1
        _fill_masks(vector, masks)
        probes[:] = NOTHING
        for cluster in range(len(centers)):
            keep_best(probes, int((dot(vector, centers[cluster]) + 2 * _SCALE) * 1000), cluster)
        for probe in range(len(probes)):
            if probe >= _FEWEST_PROBES and read >= _NAMES_PER_SEARCH:
                break
            cluster = item_of(probes[probe])
            read += bounds[cluster + 1] - bounds[cluster]
            for start in range(bounds[cluster], bounds[cluster + 1], _SCORED_AT_ONCE):
                size = min(_SCORED_AT_ONCE, bounds[cluster + 1] - start)
                _fill_agreements(flat[start * len(parts) :], masks, len(parts), scores[:size])
                for place in range(size):
                    if scores[place] > least:
                        least = keep_best(own, scores[place], start + place)
    owners, rows = kept_items(best)
    for place in range(len(rows)):
        rows[place] = members[rows[place]]
    return owners, rows


def _check(checker: Checker, kb: Vocabulary) -> None:
    total = len(kb.names)
    heads = checker.array("heads", np.uint16, total)
    sample = np.arange(0, total, total // 100 + 1)
    is_own = (heads[sample] == head_keys(kb.synonyms.texts(kb.first_synonyms_of(sample)))).mean() > 0.5
    checker.require(is_own, "its names are not this vocabulary's", "heads")
    words, width = checker.array("directions", np.int8, None, None).shape
    offsets = checker.offsets("offsets", total, len(checker.indices("words", None, words)))
    checker.require(np.diff(offsets).max() <= MOST_WORDS, "a name has too many words", "offsets")
    checker.array("scales", np.float32, words)
    checker.within("scales", 1e-20, 1e6)
    checker.require(
        (checker.array("guessed", np.bool_, words).view(np.uint8) <= 1).all(), "a flag is not one", "guessed"
    )
    checker.array("roots", np.int64, words)
    members = checker.ragged("members", len(checker.array("centers", np.int8, None, width)), total)
    checker.permutation("members", total)
    checker.rising(members.values[1:] > members.values[:-1], members.offsets, "members", "members_offsets")
    checker.array("signs", np.uint64, total, -(-width // 64))


@dataclass(frozen=True)
class MeaningIndex:
    names: Wordings
    heads: np.ndarray
    centers: np.ndarray  # 8-bit
    members: Ragged  # each cluster's names
    signs: np.ndarray  # in the order of `members`

    @classmethod
    def build(cls, kb: Vocabulary, word_vectors: WordVectors) -> Self:
        total = len(kb.names)
        names = Wordings(*map(frozen, Wordings.of(progress(kb.names, "Splitting names", "names"), word_vectors)))
        centers, heads, signs, clusters = _cluster(names, total), [], [], []
        for start in progress(range(0, total, _BLOCK), "Clustering names", "blocks"):
            rows = np.arange(start, min(start + _BLOCK, total))
            vectors = names.vectors(rows)
            heads.append(head_keys(kb.synonyms.texts(kb.first_synonyms_of(rows))))
            signs.append(_bits(vectors > 0))
            clusters.append(_nearest(torch.from_numpy(vectors), centers))
        members = Ragged.grouping(torch.cat(clusters).numpy(), len(centers))
        whole = (centers * _SCALE).round().clamp(-127, 127).to(torch.int8).numpy()
        built = cls(names, np.concatenate(heads), whole, members, np.concatenate(signs)[members.values])
        return cls._stored({name: frozen(values) for name, values in built._arrays().items()})

    @classmethod
    def _stored(cls, arrays: Arrays) -> Self:
        names = Wordings(*(arrays[field] for field in Wordings._fields))
        return cls(names, arrays["heads"], arrays["centers"], Ragged.stored(arrays, "members"), arrays["signs"])

    def _arrays(self) -> Arrays:
        own = {"heads": self.heads, "centers": self.centers, "signs": self.signs}
        return self.names._asdict() | self.members.arrays("members") | own

    @classmethod
    def open(cls, folder: Path, kb: Vocabulary) -> Self:
        return cls._stored(open_index(folder, RECORD, kb.fingerprint, lambda checker: _check(checker, kb)))

    def save(self, folder: Path, fingerprint: str) -> None:
        save_index(folder, RECORD, self._arrays(), fingerprint)

    def cosines(self, queries: np.ndarray, query_of: np.ndarray, names: np.ndarray) -> np.ndarray:
        return cosines(queries, query_of, self.names, names.astype(np.int64, copy=False))

    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each unit vector's nearest names, best first, as (place in `queries`, name)."""
        index = (self.centers, self.members.offsets, self.members.values, self.signs)
        owners, names = _shortlist(queries, index, (0,) * self.signs.shape[1], max(count, _SHORTLIST))
        return nearest_items(owners, names, self.cosines(queries, owners, names), count)
