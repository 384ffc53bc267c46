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

from ..core.arrays import Ragged, rank_within, run_starts, spread
from ..core.errors import InputError
from ..core.hardware import Hardware
from ..core.kernels import compiled
from .checkpoint import Weights
from .layers import ACTIVATIONS, HIDDEN, Linear, Norm, attend, padded
from .tokens import TokenTable

_POSITION_OFFSET = 2  # BART's position table starts at row 2
_SHORT_SOURCE = 48  # tokens; up to here, a CPU attends faster in fp32 than in bf16


class _Grid:
    """Packed rows, sorted by mention, as a padded [mentions, width] grid for attention."""

    def __init__(self, mentions: np.ndarray, hardware: Hardware) -> None:
        self.hardware = hardware
        self.columns = rank_within(mentions)
        self.rows = np.zeros((mentions[-1] + 1, self.columns.max() + 1), np.int64)  # padding repeats row 0
        self.rows[mentions, self.columns] = np.arange(len(mentions))
        self._rows = self.indices(self.rows)
        self._cells = self.indices(padded(mentions * self.rows.shape[1] + self.columns))

    def indices(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.ravel()).to(self.hardware.device)

    def place(self, mask: np.ndarray) -> Tensor:
        return self.hardware.place(torch.from_numpy(mask))

    def gather(self, rows: Tensor, indices: Tensor, heads: int) -> Tensor:
        """[rows, heads * size] -> [mentions, heads, indices for each, size]"""
        chosen = self.hardware.place(rows.index_select(0, indices))
        return chosen.view(len(self.rows), -1, heads, rows.shape[1] // heads).transpose(1, 2)

    def pad(self, rows: Tensor, heads: int) -> Tensor:
        return self.gather(rows, self._rows, heads)

    def pack(self, grid: Tensor) -> Tensor:
        """[mentions, heads, width, size] -> [rows, heads * size]"""
        return grid.transpose(1, 2).reshape(self.rows.size, -1).index_select(0, self._cells)


class _Attention:
    def __init__(self, weights: Weights, name: str, inputs: str, hardware: Hardware) -> None:
        self.project = Linear.joined(weights, [f"{name}.{part}_proj" for part in inputs], hardware)
        self._output = Linear.joined(weights, [f"{name}.out_proj"], hardware)
        self._norm = Norm(weights, f"{name}_layer_norm", hardware)

    def __call__(self, rows: Tensor, grid: _Grid, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        return self._norm(self._output(grid.pack(attend(queries, memory, mask)).to(rows.dtype)).add_(rows))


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
        return self._norm(self._narrow(self._widen(rows)).add_(rows))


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

    source_grid: _Grid
    source_mask: np.ndarray
    sources: list[Tensor]  # for each layer, [source rows, 2 * width]
    caches: list[list[Tensor]]  # for each layer and pass, [rows, 2 * width]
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
        return stack.norm(self.hardware.place(places.add_(self.embeddings.vectors(padded(tokens)), alpha=self._scale)))

    def encode(self, sources: Ragged) -> DecoderState:
        lengths, heads, device = sources.lengths, self._encoder.heads, self.hardware.device
        is_short = device.type == "cpu" and lengths.max() <= _SHORT_SOURCE
        mentions, positions = spread(np.zeros(len(sources), np.int64), lengths)
        grid = _Grid(mentions, Hardware(device, "fp32") if is_short else self.hardware)
        is_padding = np.arange(grid.rows.shape[1]) >= lengths[:, None, None, None]
        source_mask = is_padding * np.float32(HIDDEN)
        mask, rows = grid.place(source_mask), self._embed(self._encoder, sources.values, positions)
        for layer in self._encoder.layers:
            projected = grid.pad(layer.attention.project(rows), 3 * heads)
            rows = layer.feed_forward(layer.attention(rows, grid, projected[:, :heads], projected[:, heads:], mask))
        memories = [layer.source_memory(rows) for layer in self._decoder.layers]
        return DecoderState(grid, source_mask, memories, [[] for _ in memories], np.zeros(0, np.int64))

    def decode(self, state: DecoderState, mentions: np.ndarray, tokens: np.ndarray, parents: np.ndarray) -> Tensor:
        """Add rows, sorted by mention, to the trees. Returns their hidden states.

        The rows are numbered on from `len(state.parents)`. `parents` are rows, old or new; -1 starts a tree.
        """
        active, first = mentions[run_starts(mentions)], len(state.parents)
        places = active.searchsorted(mentions)
        grid = _Grid(places, state.source_grid.hardware)
        state.parents = np.concatenate([state.parents, parents])
        ancestors, mask, depths = _lineages(state.parents, first, places, grid.columns)
        own, own_mask = grid.indices(ancestors), grid.place(mask)
        source, source_mask = grid.indices(state.source_grid.rows[active]), grid.place(state.source_mask[active])

        heads, width = self._decoder.heads, self._width
        rows = self._embed(self._decoder, tokens, depths)
        for layer, cache, encoded in zip(self._decoder.layers, state.caches, state.sources, strict=True):
            projected = layer.attention.project(rows)
            cache.append(projected[: len(tokens), width:])
            memory = grid.gather(torch.cat(cache), own, 2 * heads)
            rows = layer.attention(rows, grid, grid.pad(projected[:, :width], heads), memory, own_mask)
            queries, memory = (
                grid.pad(layer.cross_attention.project(rows), heads),
                grid.gather(encoded, source, 2 * heads),
            )
            rows = layer.feed_forward(layer.cross_attention(rows, grid, queries, memory, source_mask))
        return rows[: len(tokens)]


@compiled
def _lineages(parents: np.ndarray, first: int, places: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...]:
    """For the rows from `first` on: each mention's rows that they descend from, a mask over those, and their depths."""
    seats, counts = np.full(len(parents), -1, np.int64), np.zeros(places[-1] + 1, np.int64)
    for new in range(len(places)):
        row = first + new
        while row >= 0 and seats[row] < 0:
            seats[row] = counts[places[new]]
            counts[places[new]] += 1
            row = parents[row]
    ancestors, depths = np.zeros((len(counts), counts.max()), np.int64), np.full(len(places), -1, np.int64)
    mask = np.full((len(counts), 1, columns.max() + 1, counts.max()), HIDDEN, np.float32)
    for new in range(len(places)):
        row = first + new
        while row >= 0:
            ancestors[places[new], seats[row]] = row
            mask[places[new], 0, columns[new], seats[row]] = 0
            depths[new] += 1
            row = parents[row]
    return ancestors, mask, depths
