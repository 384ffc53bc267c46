"""BART's forward pass for inference, with a decoder that grows a tree of prefixes for each mention.

Rows of different mentions are packed together, so the matrix products see no padding. Each mention's
keys and values stay where they were written, and a mask says which of them are a row's ancestors: beams
share their prefixes and nothing is reordered.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..errors import InputError
from ..kb.arrays import Ragged, rank_within, spread
from .checkpoint import Weights
from .layers import Hardware, Linear, Norm

_POSITION_OFFSET = 2  # BART's position table starts at row 2
_FEW_QUERIES = 12  # up to here, a CPU attends faster in fp32 than in bf16
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_new": lambda rows: functional.gelu(rows, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
}


class _Grid:
    """Packed rows, sorted by mention, as a padded [mentions, width] grid for attention."""

    def __init__(self, mentions: np.ndarray, count: int, device: torch.device) -> None:
        self.columns = rank_within(mentions)
        self.shape = (count, int(self.columns.max()) + 1)
        self._full = len(mentions) == count * self.shape[1]
        if not self._full:
            cells = mentions * self.shape[1] + self.columns
            rows = np.zeros(count * self.shape[1], np.int64)  # padding repeats row 0, and is dropped later
            rows[cells] = np.arange(len(cells))
            self._cells, self._rows = torch.from_numpy(cells).to(device), torch.from_numpy(rows).to(device)

    def pad(self, rows: Tensor, heads: int) -> Tensor:
        """[rows, heads * size] -> [mentions, heads, width, size]"""
        rows = rows if self._full else rows.index_select(0, self._rows)
        return rows.view(*self.shape, heads, -1).transpose(1, 2)

    def pack(self, grid: Tensor) -> Tensor:
        """[mentions, heads, width, size] -> [rows, heads * size]"""
        rows = grid.transpose(1, 2).reshape(self.shape[0] * self.shape[1], -1)
        return rows if self._full else rows.index_select(0, self._cells)


class _Attention:
    def __init__(self, weights: Weights, name: str, inputs: str, hardware: Hardware) -> None:
        self.project = Linear(weights, [f"{name}.{part}_proj" for part in inputs], hardware)
        self._output = Linear(weights, [f"{name}.out_proj"], hardware)
        self._norm = Norm(weights, f"{name}_layer_norm", hardware)

    def __call__(self, rows: Tensor, grid: _Grid, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """`memory` is [mentions, 2 * heads, length, size]: the keys, then the values."""
        if rows.is_cpu and grid.shape[1] <= _FEW_QUERIES:
            queries, memory = queries.float(), memory.float()
        keys, values = memory.chunk(2, 1)
        attended = functional.scaled_dot_product_attention(queries, keys, values, mask.to(queries.dtype))
        return self._norm(self._output(grid.pack(attended).to(rows.dtype)).add_(rows))


class _Layer:
    def __init__(self, weights: Weights, name: str, activation: str, hardware: Hardware) -> None:
        self.attention = _Attention(weights, f"{name}.self_attn", "qkv", hardware)
        if name.startswith("decoder"):
            self.cross_attention = _Attention(weights, f"{name}.encoder_attn", "q", hardware)
            self.source_memory = Linear(weights, [f"{name}.encoder_attn.{part}_proj" for part in "kv"], hardware)
        self._widen = Linear(weights, [f"{name}.fc1"], hardware)
        self._narrow = Linear(weights, [f"{name}.fc2"], hardware)
        self._activation = _ACTIVATIONS[activation]
        self._norm = Norm(weights, f"{name}.final_layer_norm", hardware)

    def feed_forward(self, rows: Tensor) -> Tensor:
        return self._norm(self._narrow(self._activation(self._widen(rows))).add_(rows))


class _Stack:
    def __init__(self, weights: Weights, name: str, config: dict[str, Any], hardware: Hardware) -> None:
        activation = config.get("activation_function", "gelu")
        if activation not in _ACTIVATIONS:
            raise InputError(f"the model's activation_function, {activation}, is not supported")
        self.heads = config[f"{name}_attention_heads"]
        self.layers = [
            _Layer(weights, f"{name}.layers.{number}", activation, hardware)
            for number in range(config[f"{name}_layers"])
        ]
        self.positions = hardware.place(weights[f"{name}.embed_positions.weight"][_POSITION_OFFSET:])
        self.norm = Norm(weights, f"{name}.layernorm_embedding", hardware)


@dataclass
class DecoderState:
    """A batch's encoder output, and the keys and values of every decoder row so far."""

    sources: list[Tensor]  # for each layer, [mentions, 2 * heads, source length, size]
    source_mask: Tensor
    caches: list[Tensor]  # for each layer, [mentions, capacity, 2 * width]
    used: np.ndarray  # slots filled, for each mention
    lineage: np.ndarray  # [mentions, capacity, capacity]: whether a slot attends to another

    def forget_after(self, slots: np.ndarray) -> None:
        """Free each mention's later slots."""
        self.used = slots + 1
        self.lineage[np.arange(self.lineage.shape[1]) > slots[:, None]] = False

    def reserve(self, capacity: int) -> None:
        old = self.lineage.shape[1]
        if capacity <= old:
            return
        extra = max(capacity, 2 * old) - old
        self.caches = [functional.pad(cache, (0, 0, 0, extra)) for cache in self.caches]
        lineage = np.zeros((len(self.used), old + extra, old + extra), bool)
        lineage[:, :old, :old] = self.lineage
        self.lineage = lineage


class Network:
    def __init__(self, config: dict[str, Any], weights: Weights, hardware: Hardware) -> None:
        self.hardware = hardware
        self._width = config["d_model"]
        self._scale = math.sqrt(self._width) if config.get("scale_embedding") else 1.0
        self._embeddings = hardware.place(weights["shared.weight"])
        own_output = weights.get("lm_head.weight")
        self.output_weight = self._embeddings if own_output is None else hardware.place(own_output)
        bias = weights.get("final_logits_bias", torch.zeros(len(self._embeddings)))
        self.output_bias = bias.flatten().to(hardware.device, torch.float32)
        self._encoder = _Stack(weights, "encoder", config, hardware)
        self._decoder = _Stack(weights, "decoder", config, hardware)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.hardware.device)

    def _indices(self, values: np.ndarray) -> Tensor:
        return self.tensor(values.astype(np.int64))

    def _mask(self, visible: np.ndarray) -> Tensor:
        return self.tensor(np.where(visible, np.float32(0), np.float32(-1e9)))

    def _embed(self, stack: _Stack, tokens: np.ndarray, positions: np.ndarray) -> Tensor:
        words = self._embeddings.index_select(0, self._indices(tokens))
        return stack.norm(stack.positions.index_select(0, self._indices(positions)).add_(words, alpha=self._scale))

    def encode(self, sources: Ragged) -> DecoderState:
        count, lengths, heads = len(sources), sources.lengths, self._encoder.heads
        mentions, positions = spread(np.zeros(count, np.int64), lengths)
        grid = _Grid(mentions, count, self.hardware.device)
        mask = self._mask(np.arange(grid.shape[1]) < lengths[:, None, None, None])
        rows = self._embed(self._encoder, sources.values, positions)
        for layer in self._encoder.layers:
            projected = grid.pad(layer.attention.project(rows), 3 * heads)
            rows = layer.feed_forward(layer.attention(rows, grid, projected[:, :heads], projected[:, heads:], mask))
        layers = self._decoder.layers
        return DecoderState(
            [grid.pad(layer.source_memory(rows), 2 * self._decoder.heads) for layer in layers],
            mask,
            [rows.new_zeros(count, 0, 2 * self._width) for _ in layers],
            np.zeros(count, np.int64),
            np.zeros((count, 0, 0), bool),
        )

    def decode(
        self, state: DecoderState, mentions: np.ndarray, tokens: np.ndarray, parents: np.ndarray
    ) -> tuple[Tensor, np.ndarray]:
        """Add rows, sorted by mention, to the trees. Returns their hidden states and their slots.

        A mention's rows take its next free slots in order. `parents` are slots, old or new; -1 starts a tree.
        """
        is_first = np.diff(mentions, prepend=-1) > 0
        active, places = mentions[is_first], is_first.cumsum() - 1
        grid = _Grid(places, len(active), self.hardware.device)
        slots = state.used[mentions] + grid.columns
        seen = int(slots.max()) + 1
        state.reserve(seen)
        lineage = _extend_lineage(state, mentions, slots, parents)[:, :seen]
        visible = np.zeros((len(active), 1, grid.shape[1], seen), bool)
        visible[places, 0, grid.columns] = lineage
        mask, cells = self._mask(visible), self._indices(mentions * state.lineage.shape[1] + slots)
        chosen = None if len(active) == len(state.used) else self._indices(active)

        def of_active(tensor: Tensor) -> Tensor:
            return tensor if chosen is None else tensor.index_select(0, chosen)

        heads, width, source_mask = self._decoder.heads, self._width, of_active(state.source_mask)
        rows = self._embed(self._decoder, tokens, lineage.sum(1) - 1)
        for layer, cache, source in zip(self._decoder.layers, state.caches, state.sources, strict=True):
            projected = layer.attention.project(rows)
            cache.view(-1, 2 * width).index_copy_(0, cells, projected[:, width:])
            memory = of_active(cache[:, :seen]).view(len(active), seen, 2 * heads, -1).transpose(1, 2)
            rows = layer.attention(rows, grid, grid.pad(projected[:, :width], heads), memory, mask)
            queries = grid.pad(layer.cross_attention.project(rows), heads)
            source = of_active(source.transpose(1, 2)).transpose(1, 2)
            rows = layer.feed_forward(layer.cross_attention(rows, grid, queries, source, source_mask))
        return rows, slots


def _extend_lineage(state: DecoderState, mentions: np.ndarray, slots: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Record that each new slot sees itself and all that its parent sees."""
    lineage = state.lineage
    lineage[mentions, slots, slots] = True
    done = np.arange(lineage.shape[1]) < state.used[:, None]
    done[mentions, slots] = parents < 0
    waiting = (parents >= 0).nonzero()[0]
    while len(waiting):
        is_ready = done[mentions[waiting], parents[waiting]]
        ready, waiting = waiting[is_ready], waiting[~is_ready]
        lineage[mentions[ready], slots[ready]] |= lineage[mentions[ready], parents[ready]]
        done[mentions[ready], slots[ready]] = True
    state.used += np.bincount(mentions, minlength=len(state.used))
    return lineage[mentions, slots]
