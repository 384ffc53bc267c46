"""Fitting the gate, with a small vector for each word, and the chooser."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from spacy_genbioel.core.arrays import Arrays
from spacy_genbioel.core.progress import progress
from spacy_genbioel.finding.features import NEIGHBOURS
from spacy_genbioel.finding.model import ENDINGS
from spacy_genbioel.finding.words import TRAITS

from .examples import Examples

WIDTH = 16  # of a word's vector
_BATCH = 1024
_RATE = 5e-3
_GATE_SIZES, _CHOOSER_SIZES = (48, 16), (48, 16)
_CHOOSERS = 4
_VECTOR_COLUMNS = np.add.outer(np.arange(NEIGHBOURS) * (TRAITS + WIDTH) + TRAITS, np.arange(WIDTH)).ravel()


class Settings(NamedTuple):
    gate_epochs: int
    chooser_epochs: int
    common_words: int  # those that get a vector of their own
    hidden_words: float  # the share of spans whose words it does not see, as it will not on a new vocabulary
    noise: float  # on the inputs, in standard deviations
    weight_decay: float
    threshold: float


class _Vectors(nn.Module):
    """A word's vector is a projection of its meaning, plus its own if it is common, plus that of its ending."""

    def __init__(self, meanings: np.ndarray, is_common: np.ndarray) -> None:
        super().__init__()
        self.meanings, self.own_rows = torch.from_numpy(meanings), torch.from_numpy(is_common.cumsum() * is_common)
        self.projection = nn.Linear(meanings.shape[1], WIDTH, bias=False)
        self.own, self.endings = nn.Embedding(is_common.sum() + 1, WIDTH, padding_idx=0), nn.Embedding(ENDINGS, WIDTH)
        nn.init.zeros_(self.own.weight)
        nn.init.zeros_(self.endings.weight)

    def of_stems(self, rows: Tensor) -> Tensor:
        return self.projection(self.meanings[rows]) + self.own(self.own_rows[rows])

    def forward(self, words: Tensor) -> Tensor:
        rows, endings = words.clamp(0).unbind(-1)
        return (self.of_stems(rows) + self.endings(endings)) * (words[..., :1] >= 0)


def _joined(examples: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*examples, strict=True)))


def _fit(
    name: str,
    examples: Examples,
    sizes: tuple[int, ...],
    epochs: int,
    settings: Settings,
    vectors: _Vectors | None = None,
) -> Arrays:
    features, words, targets, weights = map(torch.from_numpy, examples)
    sample = features[:: len(features) // 50_000 + 1].float()
    center, scale = sample.mean(0), sample.std(0).clamp(0.25)
    center[_VECTOR_COLUMNS], scale[_VECTOR_COLUMNS] = 0, 1
    layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise([features.shape[1], *sizes, targets.shape[1]]))
    optimizer = torch.optim.AdamW(
        [*layers.parameters(), *(vectors.parameters() if vectors else ())],
        weight_decay=settings.weight_decay,
        fused=True,
    )
    steps = epochs * len(features) // _BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.1)
    weights, noise = (weights / weights.mean()).float(), torch.randn(8 * _BATCH, features.shape[1]) * settings.noise
    for step in progress(range(steps), name.title(), "steps"):
        rows, offset = torch.randint(len(features), (_BATCH,)), step * 131 % (7 * _BATCH)
        values = (features[rows].float() - center) / scale + noise[offset : offset + _BATCH]
        is_shown = (torch.rand(_BATCH, 2) > torch.tensor([1 / 3, 1]) * settings.hidden_words)[:, [0, 1, 1, 0], None]
        own = vectors(words[rows].long()) if vectors else values[:, _VECTOR_COLUMNS].view(_BATCH, NEIGHBOURS, WIDTH)
        values[:, _VECTOR_COLUMNS] = (own * is_shown).flatten(1)
        for number, layer in enumerate(layers):
            values = layer(values.relu() if number else values)
        functional.binary_cross_entropy_with_logits(values, targets[rows].float(), weights[rows, None]).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    with torch.no_grad():
        layers[0].weight /= scale
        layers[0].bias -= layers[0].weight @ center
    return {
        f"{name}.{number}.{part}": values.detach().numpy().copy()
        for number, layer in enumerate(layers)
        for part, values in (("weights", layer.weight.T), ("biases", layer.bias))
    }


def fit_gate(examples: list[Examples], meanings: np.ndarray, frequencies: np.ndarray, settings: Settings) -> Arrays:
    torch.manual_seed(0)
    vectors = _Vectors(meanings, frequencies > np.sort(frequencies)[-settings.common_words])
    arrays = _fit("gate", _joined(examples), _GATE_SIZES, settings.gate_epochs, settings, vectors)
    with torch.no_grad():
        tables = {"vectors": vectors.of_stems(torch.arange(len(meanings))), "endings": vectors.endings.weight}
    return arrays | {name: table.detach().half().numpy() for name, table in tables.items()}


def fit_chooser(examples: list[Examples], settings: Settings) -> Arrays:
    """Several networks as one that gives the mean of their logits. Alone, each is sure of some wrong things."""
    torch.manual_seed(0)
    joined = _joined(examples)
    fits = [_fit("chooser", joined, _CHOOSER_SIZES, settings.chooser_epochs, settings) for _ in range(_CHOOSERS)]
    merges = {
        "chooser.0.weights": np.hstack,
        "chooser.1.weights": lambda parts: block_diag(*parts),
        "chooser.2.weights": lambda parts: np.vstack(parts) / _CHOOSERS,
        "chooser.2.biases": lambda parts: np.mean(parts, 0),
    }
    return {name: merges.get(name, np.concatenate)([one[name] for one in fits]) for name in fits[0]}
