"""BART's forward pass for inference, with a decoder that grows a tree of prefixes for each mention.

Rows of different mentions are packed together, so the matrix products see no padding. Keys and values
stay where they were written, and a row attends to its ancestors', so beams and listed names share their prefixes.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Ragged, spread
from ..core.errors import InputError
from ..core.hardware import Hardware
from ..core.kernels import compiled
from .attention import Attend, Visible
from .checkpoint import Weights
from .layers import ACTIVATIONS, Linear, Norm, padded
from .tokens import TokenTable

_POSITION_OFFSET = 2  # BART's position table starts at row 2


class _Attention:
    def __init__(self, weights: Weights, name: str, inputs: str, hardware: Hardware) -> None:
        self.project = Linear.joined(weights, [f"{name}.{part}_proj" for part in inputs], hardware)
        self._output = Linear.joined(weights, [f"{name}.out_proj"], hardware)
        self._norm = Norm(weights, f"{name}_layer_norm", hardware)

    def __call__(self, rows: Tensor, attended: Tensor) -> Tensor:
        return self._norm(self._output(attended), rows)


class _Layer:
    def __init__(self, weights: Weights, name: str, activation: str, hardware: Hardware) -> None:
        self.attention = _Attention(weights, f"{name}.self_attn", "qkv", hardware)
        if name.startswith("decoder"):
            self.cross_attention = _Attention(weights, f"{name}.encoder_attn", "q", hardware)
            self.source_memory = Linear.joined(weights, [f"{name}.encoder_attn.{part}_proj" for part in "kv"], hardware)
        self._widen = Linear.joined(weights, [f"{name}.fc1"], hardware, activation)
        self._narrow = Linear.joined(weights, [f"{name}.fc2"], hardware)
        self._norm = Norm(weights, f"{name}.final_layer_norm", hardware)

    def feed_forward(self, rows: Tensor) -> Tensor:
        return self._norm(self._narrow(self._widen(rows)), rows)


class _Stack:
    def __init__(self, weights: Weights, name: str, config: dict[str, Any], hardware: Hardware) -> None:
        activation = config.get("activation_function", "gelu")
        if activation not in ACTIVATIONS:
            raise InputError(f"the model's activation_function, {activation}, is not supported")
        self.heads = config[f"{name}_attention_heads"]
        self.layers = [
            _Layer(weights, f"{name}.layers.{number}", activation, hardware)
            for number in range(config[f"{name}_layers"])
        ]
        self.positions = weights[f"{name}.embed_positions.weight"][_POSITION_OFFSET:].float().numpy().copy()
        self.norm = Norm(weights, f"{name}.layernorm_embedding", hardware)


@dataclass
class DecoderState:
    """A batch's encoder output, and the keys and values of every decoder row so far."""

    bounds: np.ndarray  # of each mention's source rows
    sources: list[Tensor]  # for each layer, [source rows, 2 * width]
    caches: list[list[Tensor]]  # for each layer and pass, [rows, 3 * width]
    parents: np.ndarray  # the row before each


class Network:
    def __init__(self, config: dict[str, Any], weights: Weights, hardware: Hardware) -> None:
        self.hardware = hardware
        self.embeddings = TokenTable(weights["shared.weight"])
        self._width = config["d_model"]
        self._scale = math.sqrt(self._width) if config.get("scale_embedding") else 1.0
        self._encoder = _Stack(weights, "encoder", config, hardware)
        self._decoder = _Stack(weights, "decoder", config, hardware)

    def _embed(self, stack: _Stack, tokens: np.ndarray, positions: np.ndarray) -> Tensor:
        places = torch.from_numpy(stack.positions[padded(positions)])
        return stack.norm(*map(self.hardware.place, (places, self.embeddings.vectors(padded(tokens), self._scale))))

    def _attend(self, stack: _Stack, visible: Visible) -> Attend:
        return Attend(visible, stack.heads, self._width // stack.heads, self.hardware)

    def encode(self, sources: Ragged) -> DecoderState:
        mentions, positions = spread(np.zeros(len(sources), np.int64), sources.lengths)
        attend = self._attend(self._encoder, _own_sources(mentions, sources.offsets))
        rows = self._embed(self._encoder, sources.values, positions)
        for layer in self._encoder.layers:
            projected = layer.attention.project(rows)
            rows = layer.feed_forward(layer.attention(rows, attend(projected, projected)))
        memories = [layer.source_memory(rows) for layer in self._decoder.layers]
        return DecoderState(sources.offsets, memories, [[] for _ in memories], np.zeros(0, np.int64))

    def decode(self, state: DecoderState, mentions: np.ndarray, tokens: np.ndarray, parents: np.ndarray) -> Tensor:
        """Add rows, sorted by mention, to the trees. Returns their hidden states.

        The rows are numbered on from `len(state.parents)`. `parents` are rows, old or new; -1 starts a tree.
        """
        first, state.parents = len(state.parents), np.concatenate([state.parents, parents])
        bounds, ancestors = _lineages(state.parents, first)
        attend = self._attend(self._decoder, Visible(mentions, bounds[:-1], bounds[1:], ancestors))
        attend_source = self._attend(self._decoder, _own_sources(mentions, state.bounds))
        rows = self._embed(self._decoder, tokens, bounds[1:] - bounds[:-1] - 1)
        for layer, cache, encoded in zip(self._decoder.layers, state.caches, state.sources, strict=True):
            projected = layer.attention.project(rows)
            cache.append(projected[: len(tokens)])
            rows = layer.attention(rows, attend(projected, torch.cat(cache) if first else projected))
            rows = layer.cross_attention(rows, attend_source(layer.cross_attention.project(rows), encoded))
            rows = layer.feed_forward(rows)
        return rows[: len(tokens)]


def _own_sources(mentions: np.ndarray, bounds: np.ndarray) -> Visible:
    return Visible(mentions, bounds[mentions], bounds[mentions + 1], np.arange(bounds[-1]))


@compiled
def _lineages(parents: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row from `first` on with those that it descends from, as (bounds, rows)."""
    bounds, rows = np.zeros(len(parents) - first + 1, np.int64), [0][:0]
    for new in range(first, len(parents)):
        row = new
        while row >= 0:
            rows.append(row)
            row = parents[row]
        bounds[new - first + 1] = len(rows)
    return bounds, np.array(rows)
