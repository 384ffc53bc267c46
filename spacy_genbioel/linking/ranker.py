"""The small networks that turn features into probabilities. They are stored as plain numbers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from ..core.arrays import run_starts
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from .features import Columns

FORMAT_VERSION = 2
FILE_NAME = "ranker.json"
_GAP = "_gap"
_LEAST_PROBABILITY = 1e-3
_FORMAT_1_FEATURE = "linked_in_document"  # no longer computed; a ranker that has it reads it as 0
# For a model that comes without a ranker.
_FIXED_BLEND = {
    "mean_log_prob": 0.5,
    "cosine": 3.0,
    "meaning": 3.0,
    "exact": 2.0,
    "annotated_uses": 1.0,
    "label_disagrees": -4.0,
    "other_name_log_prob": 2.0,
    "context_meaning": 3.0,
    "completed_by_context": 1.0,
}


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    return np.log((probabilities + _LEAST_PROBABILITY) / (1 - probabilities + _LEAST_PROBABILITY))


def feature_matrix(features: list[str], owners: np.ndarray, columns: Columns) -> np.ndarray:
    """A feature named `x_gap` is how far `x` is below its best value among the owner's candidates."""
    matrix = np.array([columns[name.removesuffix(_GAP)] for name in features], np.float64).T
    gaps = [name.endswith(_GAP) for name in features]
    starts = run_starts(owners)
    matrix[:, gaps] -= np.maximum.reduceat(matrix[:, gaps], starts)[owners[starts].searchsorted(owners)]
    return matrix


@dataclass(frozen=True)
class Scorer:
    features: list[str]
    layers: list[tuple[np.ndarray, np.ndarray]]  # (weights, biases), with ReLU between
    competing: bool = False  # fitted under a softmax over the candidates and "none of them", not on each alone

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        layers = [(np.array(weights, float), np.array(biases, float)) for weights, biases in stored["layers"]]
        features = list(stored["features"])
        if _FORMAT_1_FEATURE in features:
            layers[0] = (np.delete(layers[0][0], features.index(_FORMAT_1_FEATURE), 0), layers[0][1])
            features.remove(_FORMAT_1_FEATURE)
        return cls(features, layers, stored.get("competing", False))

    def to_json(self) -> dict[str, Any]:
        return {
            "features": self.features,
            "competing": self.competing,
            "layers": [[part.round(5).tolist() for part in layer] for layer in self.layers],
        }

    def probabilities(self, owners: np.ndarray, columns: Columns) -> np.ndarray:
        """Each row's chance of being right. What an owner's rows leave of 1 is the chance that none is."""
        # PyTorch does the products, because the threads of NumPy's BLAS would spin against its own.
        values = torch.from_numpy(feature_matrix(self.features, owners, columns))
        for number, (weights, biases) in enumerate(self.layers):
            values = torch.addmm(
                torch.from_numpy(biases), values.relu() if number else values, torch.from_numpy(weights)
            )
        odds = np.exp(np.minimum(values.numpy()[:, 0].round(9), 50))  # rounded, so that equal rows tie exactly
        if self.competing:
            return odds / (1 + np.bincount(owners, odds)[owners])
        alone = odds / (1 + odds)
        return alone / np.maximum(1, np.bincount(owners, alone)[owners])


@dataclass(frozen=True)
class Ranker:
    judge: Scorer  # sees the generator's scores
    screen: Scorer | None = None  # decides, before the generator runs, what it needs to score
    exact_score: float = 1.0  # how often a mention that an exact name settles is right
    threshold: float = 0.0
    calibrated: bool = False

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        path = model_folder / FILE_NAME
        if not path.exists():
            return cls(Scorer(list(_FIXED_BLEND), [(np.array(list(_FIXED_BLEND.values()))[:, None], np.array([-2.0]))]))
        stored = read_versioned_json(path, FORMAT_VERSION)
        try:
            judge, screen = stored.pop("judge"), stored.pop("screen")
            return cls(Scorer.from_json(judge), screen and Scorer.from_json(screen), **stored)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"is not a ranker: {error}", path) from None

    def save(self, model_folder: Path) -> None:
        scorers = {"judge": self.judge.to_json(), "screen": self.screen and self.screen.to_json()}
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, **vars(self), **scorers})
