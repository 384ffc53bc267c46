"""The finder's weights: what it knows of English words, and two small networks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ..core.arrays import Arrays
from ..core.errors import InputError
from ..core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
FILE_NAME = "finder.json"
WEIGHTS_NAME = "finder.safetensors"
ENDINGS = 1024  # rows for the hashes of words' last letters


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


class FinderModel:
    """Row 0 of `frequencies` and `vectors` is for any word that is not among `stems`, which are sorted hashes."""

    def __init__(self, arrays: Arrays, threshold: float) -> None:
        self.arrays = arrays
        self.threshold = threshold
        self.stems, self.frequencies = arrays["stems"], arrays["frequencies"]
        self.vectors, self.endings = arrays["vectors"], arrays["endings"]
        self.gate, self.chooser = Network.stored(arrays, "gate"), Network.stored(arrays, "chooser")

    @classmethod
    def open(cls, model_folder: Path) -> Self:
        stored = read_versioned_json(model_folder / FILE_NAME, FORMAT_VERSION)
        try:
            return cls(load_file(model_folder / WEIGHTS_NAME), float(stored["threshold"]))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"is missing, truncated or damaged ({error})", model_folder / WEIGHTS_NAME) from None

    def save(self, model_folder: Path) -> None:
        write_json(model_folder / FILE_NAME, {"format_version": FORMAT_VERSION, "threshold": self.threshold})
        (model_folder / WEIGHTS_NAME).write_bytes(save({k: np.ascontiguousarray(v) for k, v in self.arrays.items()}))
