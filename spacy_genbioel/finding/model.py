"""The finder's weights: what it knows of English words, and small networks."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ..core.arrays import Arrays
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json
from .labels import MESH_LABELS

FORMAT_VERSION = 1
FILE_NAME = "finder.json"
WEIGHTS_NAME = "finder.safetensors"
ENDINGS = 1024  # rows for the hashes of words' last letters
_SHARED = ("stems", "frequencies")


@dataclass(frozen=True)
class Network:
    layers: list[tuple[torch.Tensor, torch.Tensor]]  # (weights, biases), with ReLU between

    @classmethod
    def stored(cls, arrays: Arrays, name: str) -> Self:
        count = sum(key.startswith(f"{name}.") for key in arrays) // 2
        parts = ((arrays[f"{name}.{layer}.weights"], arrays[f"{name}.{layer}.biases"]) for layer in range(count))
        return cls([(torch.from_numpy(weights), torch.from_numpy(biases)) for weights, biases in parts])

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """[rows, outputs]: probabilities."""
        values = torch.from_numpy(features)
        for number, (weights, biases) in enumerate(self.layers):
            values = torch.addmm(biases, values.relu_() if number else values, weights)
        return values.sigmoid_().numpy()


class SpanModel:
    """Row 0 of `frequencies` and `vectors` is for any word that is not among `stems`, which are sorted hashes.

    The gate has an output for each of `labels`, or else one. The chooser's two say whether a span has a mention's
    bounds and concept, and whether it overlaps a mention of its concept.
    """

    def __init__(self, arrays: Arrays, threshold: float, labels: tuple[str, ...] = ()) -> None:
        self.arrays, self.threshold, self.labels = arrays, threshold, labels
        self.stems, self.frequencies = arrays["stems"], arrays["frequencies"]
        self.vectors, self.endings = arrays["vectors"], arrays["endings"]
        self.gate, self.chooser = Network.stored(arrays, "gate"), Network.stored(arrays, "chooser")


class FinderModel(NamedTuple):
    general: SpanModel
    mesh: SpanModel  # for its diseases and chemicals

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        stored = read_versioned_json(model_folder / FILE_NAME, FORMAT_VERSION)
        try:
            arrays = load_file(model_folder / WEIGHTS_NAME)
            own = ({key.removeprefix(f"{name}/"): values for key, values in arrays.items()} for name in cls._fields)
            return cls(
                *map(
                    SpanModel,
                    own,
                    (float(stored["thresholds"][name]) for name in cls._fields),
                    ((), MESH_LABELS),
                    strict=False,
                )
            )
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"is missing, truncated or damaged ({error})", model_folder / WEIGHTS_NAME) from None

    def save(self, model_folder: Path) -> None:
        parts = self._asdict().items()
        thresholds = {name: part.threshold for name, part in parts}
        arrays = {
            key if key in _SHARED else f"{name}/{key}": np.ascontiguousarray(values)
            for name, part in parts
            for key, values in part.arrays.items()
            if "/" not in key
        }
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, "thresholds": thresholds})
        (model_folder / WEIGHTS_NAME).write_bytes(save(arrays))
