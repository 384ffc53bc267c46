"""The small network that turns features into probabilities. It is stored as plain numbers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..errors import InputError
from ..files import read_versioned_json, write_json
from .features import Columns

FORMAT_VERSION = 1
FILE_NAME = "ranker.json"
_GAP = "_gap"


def _per_owner(reduce: np.ufunc, owners: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the reduction of its owner's rows."""
    is_first = np.diff(owners, prepend=-1) > 0
    return reduce.reduceat(values, is_first.nonzero()[0])[is_first.cumsum() - 1]


def feature_matrix(features: list[str], owners: np.ndarray, columns: Columns) -> np.ndarray:
    """A feature named `x_gap` is how far `x` is below its best value among the owner's candidates."""
    matrix = np.array([columns[name.removesuffix(_GAP)] for name in features], np.float64).T
    gaps = [name.endswith(_GAP) for name in features]
    matrix[:, gaps] -= _per_owner(np.maximum, owners, matrix[:, gaps])
    return matrix


@dataclass(frozen=True)
class Ranker:
    features: list[str]
    layers: list[tuple[np.ndarray, np.ndarray]]  # (weights, biases), with ReLU between
    exact_score: float = 1.0  # how often a mention that an exact name settles is right
    threshold: float = 0.0
    calibrated: bool = False

    @classmethod
    def unfitted(cls) -> Self:
        """A fixed blend for a model that comes without a ranker."""
        blend = {"mean_log_prob": 1.0, "cosine": 5.0, "exact": 2.0, "label_disagrees": -4.0, "annotated_uses": 1.0, "rival_names_log_prob": 2.0, "completed_by_context": 1.0}  # fmt: skip
        return cls(list(blend), [(np.array(list(blend.values()))[:, None], np.array([-2.0]))])

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        path = model_folder / FILE_NAME
        if not path.exists():
            return cls.unfitted()
        stored = read_versioned_json(path, FORMAT_VERSION)
        try:
            layers = [(np.array(weights, float), np.array(biases, float)) for weights, biases in stored.pop("layers")]
            return cls(layers=layers, **stored)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"is not a ranker: {error}", path) from None

    def save(self, model_folder: Path) -> None:
        layers = [[part.round(5).tolist() for part in layer] for layer in self.layers]
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, **vars(self), "layers": layers})

    def logits(self, owners: np.ndarray, columns: Columns) -> np.ndarray:
        values = feature_matrix(self.features, owners, columns)
        for number, (weights, biases) in enumerate(self.layers):
            # einsum stays out of the BLAS thread pool, whose waiting threads would slow PyTorch's.
            values = np.einsum("ij,jk->ik", np.maximum(values, 0) if number else values, weights) + biases
        return values[:, 0]

    def probabilities(self, owners: np.ndarray, columns: Columns) -> np.ndarray:
        """Each row's chance of being right. What an owner's rows leave of 1 is the chance that none is."""
        logits = self.logits(owners, columns)
        alone = np.exp(-np.logaddexp(0, -logits))
        return alone / np.maximum(1, _per_owner(np.add, owners, alone))
