"""A small network that turns a table's features into probabilities. It is stored as plain numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..core.kernels import compiled, inlined
from ..table import Candidates, Queries

GAP = "_gap"
_LEAST_PROBABILITY = 1e-3


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    return np.log((probabilities + _LEAST_PROBABILITY) / (1 - probabilities + _LEAST_PROBABILITY))


@inlined
def _add_products(inputs: np.ndarray, weights: np.ndarray, totals: np.ndarray, used: np.ndarray) -> None:
    """Most inputs are 0. The sums are in a fixed order, so equal rows tie exactly, whatever their batch."""
    width, count = len(totals), 0
    for place in range(len(inputs)):
        used[count] = place
        count += inputs[place] != 0
    for step in range(0, count - 3, 4):  # four at a time halves the loads and stores
        one, two, three, four = used[step], used[step + 1], used[step + 2], used[step + 3]
        a, b, c, d = weights[one * width :], weights[two * width :], weights[three * width :], weights[four * width :]
        p, q, r, s = inputs[one], inputs[two], inputs[three], inputs[four]
        for column in range(width):
            totals[column] += p * a[column] + q * b[column] + r * c[column] + s * d[column]
    for place in used[count - count % 4 : count]:
        own, value = weights[place * width :], inputs[place]
        for column in range(width):
            totals[column] += value * own[column]


@compiled
def _logits(
    table: np.ndarray, query: np.ndarray, weights: np.ndarray, biases: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """`table` is [columns, rows]. `weights` holds those of the queries' best values, and then each layer's."""
    found, values, units = np.empty(len(query)), np.empty(len(table), np.float32), np.empty_like(biases)
    start, used, first = np.empty_like(biases), np.empty(len(table) + len(biases), np.int64), len(table) * widths[0]
    for row in range(len(query)):
        if not row or query[row] != query[row - 1]:
            end = row + 1
            while end < len(query) and query[end] == query[row]:
                end += 1
            for place in range(len(table)):
                values[place] = table[place, row]
                for other in range(row, end):
                    values[place] = max(values[place], table[place, other])
            for place in range(len(biases)):
                start[place] = biases[place]
            _add_products(values, weights, start[: widths[0]], used)
        for place in range(len(table)):
            values[place] = table[place, row]
        for place in range(len(units)):
            units[place] = start[place]
        inputs, done, offset = values, 0, first
        for width in widths:
            for place in range(len(inputs) if done else 0):
                inputs[place] = max(inputs[place], np.float32(0))
            _add_products(inputs, weights[offset:], units[done : done + width], used)
            inputs, done, offset = units[done : done + width], done + width, offset + len(inputs) * width
        found[row] = units[-1]
    return found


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

    @cached_property
    def _folded(self) -> tuple[list[str], tuple[np.ndarray, ...]]:
        """The distinct columns, and the layers as `_logits` takes them. A gap is its column less the query's best."""
        names, ((weights, _), *rest) = list(dict.fromkeys(self.columns)), self.layers
        own, best = np.zeros((2, len(names), weights.shape[1]))
        for feature, row in zip(self.features, weights, strict=True):
            own[names.index(feature.removesuffix(GAP))] += row
            best[names.index(feature.removesuffix(GAP))] -= row * feature.endswith(GAP)
        parts = (best, own, *(weights for weights, _ in rest))
        flat = (np.concatenate([one.ravel() for one in group]) for group in (parts, [one for _, one in self.layers]))
        return names, (*(one.astype(np.float32) for one in flat), np.array([len(one) for _, one in self.layers]))

    def __call__(self, queries: Queries, candidates: Candidates) -> Candidates:
        """A stage: each row's chance of being right. What a query's rows leave of 1 is the chance that none is."""
        if not candidates.size:
            return candidates
        query, (names, layers) = candidates.query, self._folded
        table = np.array([candidates.columns[name] for name in names], np.float32)
        odds = np.exp(np.minimum(_logits(table, query, *layers), 50))
        if self.competing:
            scores = odds / (1 + np.bincount(query, odds)[query])
        else:
            alone = odds / (1 + odds)
            scores = alone / np.maximum(1, np.bincount(query, alone)[query])
        return candidates._replace(score=scores, columns={})
