"""A small network that turns a table's features into probabilities. It is stored as plain numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from ..core.arrays import run_starts
from ..table import Candidates, Queries

GAP = "_gap"
_LEAST_PROBABILITY = 1e-3


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    return np.log((probabilities + _LEAST_PROBABILITY) / (1 - probabilities + _LEAST_PROBABILITY))


def feature_matrix(features: list[str], candidates: Candidates) -> np.ndarray:
    """A feature named `x_gap` is how far `x` is below its best value among the query's candidates."""
    query = candidates.query
    matrix = np.array([candidates.columns[name.removesuffix(GAP)] for name in features], np.float64).T
    gaps = [name.endswith(GAP) for name in features]
    starts = run_starts(query)
    matrix[:, gaps] -= np.maximum.reduceat(matrix[:, gaps], starts)[query[starts].searchsorted(query)]
    return matrix


@dataclass(frozen=True)
class Scorer:
    features: list[str]
    layers: list[tuple[np.ndarray, np.ndarray]]  # (weights, biases), with ReLU between
    competing: bool = False  # fitted under a softmax over the candidates and "none of them", not on each alone

    @classmethod
    def linear(cls, weights: dict[str, float], bias: float = 0) -> Self:
        return cls(list(weights), [(np.array(list(weights.values()), float)[:, None], np.array([bias], float))])

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Raises KeyError, TypeError or ValueError for what is not a scorer."""
        layers = [(np.array(weights, float), np.array(biases, float)) for weights, biases in stored["layers"]]
        widths = [len(stored["features"]), *(len(biases) for _, biases in layers)]
        if [weights.shape for weights, _ in layers] != list(zip(widths, widths[1:], strict=False)) or widths[-1] != 1:
            raise ValueError("its layers do not fit together")
        if not all(np.isfinite(part).all() for layer in layers for part in layer):
            raise ValueError("a weight is not a number")
        return cls(list(stored["features"]), layers, stored.get("competing", False))

    def to_json(self) -> dict[str, Any]:
        return {
            "features": self.features,
            "competing": self.competing,
            "layers": [[part.round(5).tolist() for part in layer] for layer in self.layers],
        }

    @property
    def columns(self) -> list[str]:
        """Those of the table that it reads."""
        return [name.removesuffix(GAP) for name in self.features]

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        """A stage: each row's chance of being right. What a query's rows leave of 1 is the chance that none is."""
        if not candidates.size:
            return candidates
        # PyTorch does the products, because the threads of NumPy's BLAS would spin against its own.
        query, values = candidates.query, torch.from_numpy(feature_matrix(self.features, candidates))
        for number, (weights, biases) in enumerate(self.layers):
            values = torch.addmm(
                torch.from_numpy(biases), values.relu() if number else values, torch.from_numpy(weights)
            )
        odds = np.exp(np.minimum(values.numpy()[:, 0].round(9), 50))  # rounded, so that equal rows tie exactly
        if self.competing:
            scores = odds / (1 + np.bincount(query, odds)[query])
        else:
            alone = odds / (1 + odds)
            scores = alone / np.maximum(1, np.bincount(query, alone)[query])
        return candidates._replace(score=scores, columns={})
