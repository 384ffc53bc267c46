"""The names' word-vector sums, in clusters, so that a search reads only a few of them."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from ..progress import progress
from .arrays import Ragged, Strings, best_per_group, map_arrays, save_arrays
from .word_vectors import WordVectors

MANIFEST = "meanings.json"
_NAMES_PER_CLUSTER = 400
_MOST_CLUSTERS = 8192
_SAMPLES_PER_CLUSTER = 24
_PROBES = 6
_MOST_PER_PROBE = 5000
_BLOCK = 100_000
_SCALE = 300  # a unit vector's coordinates stay below 127 / 300


def _nearest(vectors: torch.Tensor, centers: torch.Tensor) -> torch.Tensor:
    # NumPy's argmax is several times faster than PyTorch's.
    return torch.cat([torch.from_numpy((block.float() @ centers.T).numpy().argmax(1)) for block in vectors.split(2048)])


def _cluster(vectors: torch.Tensor) -> torch.Tensor:
    """A few rounds of spherical k-means on a sample."""
    count = min(_MOST_CLUSTERS, len(vectors) // _NAMES_PER_CLUSTER + 1)
    sample = vectors[
        torch.from_numpy(np.random.default_rng(0).permutation(len(vectors))[: count * _SAMPLES_PER_CLUSTER])
    ].float()
    centers = functional.normalize(sample[:count])
    for _ in range(5):
        centers = functional.normalize(centers.index_add(0, _nearest(sample, centers), sample))
    return centers


@dataclass(frozen=True)
class MeaningIndex:
    centers: np.ndarray
    members: Ragged  # each cluster's names
    vectors: np.ndarray  # 8-bit, in the order of `members`
    places: np.ndarray  # each name's row of `vectors`

    @classmethod
    def build(cls, names: Strings, word_vectors: WordVectors) -> Self:
        texts, starts = iter(names), range(0, len(names), _BLOCK)
        vectors = torch.empty(len(names), word_vectors.grams.shape[1], dtype=torch.int8)
        for start in progress(starts, "Embedding names", "blocks"):
            vectors[start : start + _BLOCK] = (
                (word_vectors.embed(islice(texts, _BLOCK)) * _SCALE).round().clamp(-127, 127)
            )
        centers = _cluster(vectors)
        clusters = [
            _nearest(vectors[start : start + _BLOCK], centers)
            for start in progress(starts, "Clustering names", "blocks")
        ]
        members = Ragged.grouping(torch.cat(clusters).numpy(), len(centers))
        return cls(
            centers.numpy(),
            members,
            vectors.numpy()[members.values],
            members.values.argsort().astype(np.int32),
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        arrays, _ = map_arrays(folder, MANIFEST)
        return cls(np.array(arrays["centers"]), Ragged.stored(arrays, "members"), arrays["vectors"], arrays["places"])

    def save(self, folder: Path) -> None:
        arrays = {"centers": self.centers, "vectors": self.vectors, "places": self.places}
        save_arrays(folder, MANIFEST, arrays | self.members.arrays("members"), {})

    def cosines(self, queries: np.ndarray, query_of: np.ndarray, names: np.ndarray) -> np.ndarray:
        cosines = np.empty(len(names), np.float32)
        for start in range(0, len(names), 4096):
            part = slice(start, start + 4096)
            cosines[part] = np.einsum(
                "ij,ij->i", queries[query_of[part]], self.vectors[self.places[names[part]]].astype(np.float32)
            )
        return cosines / _SCALE

    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each unit vector's nearest names, best first, as (place in `queries`, name)."""
        # Whole numbers multiply exactly, so a query finds the same names whatever else is in its batch.
        rounded = torch.from_numpy(np.rint(queries * _SCALE))
        probes = (
            (rounded @ torch.from_numpy(np.rint(self.centers * _SCALE)).T)
            .topk(min(_PROBES, len(self.centers)))
            .indices.numpy()
        )
        visitors = Ragged.grouping(probes.ravel(), len(self.centers))
        owners, rows, scores = [], [], []
        for cluster in np.unique(probes).tolist():
            asking, (start, end) = (
                visitors.row(cluster) // probes.shape[1],
                self.members.offsets[cluster : cluster + 2],
            )
            block = torch.from_numpy(self.vectors[start : min(end, start + _MOST_PER_PROBE)].astype(np.float32))
            best = (rounded[torch.from_numpy(asking)] @ block.T).topk(min(count, len(block)), sorted=False)
            owners.append(np.repeat(asking, best.indices.shape[1]))
            rows.append(best.indices.numpy().ravel() + start)
            scores.append(best.values.numpy().ravel())
        owner, row, score = map(np.concatenate, (owners, rows, scores))
        chosen = best_per_group(owner, score, count)
        return owner[chosen].astype(np.int64), self.members.values[row[chosen]]
