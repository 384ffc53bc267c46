"""Inference-only layers, in the number format that the device is quickest in."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.hardware import Hardware, has_bf16, has_onednn
from ..core.kernels import compiled, dot
from .checkpoint import Weights

HIDDEN = -1e9  # in an attention mask
_FEW_KEYS = 256
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
}


def padded(indices: np.ndarray) -> np.ndarray:
    """Row numbers, filled up with zeros to a round count: oneDNN compiles a kernel for each count that it sees."""
    step = max(4, 1 << len(indices).bit_length() >> 4)
    return np.concatenate([indices, np.zeros(-len(indices) % step, indices.dtype)])


@compiled
def _to_bytes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row has its own scale, so that its result does not depend on its neighbours."""
    whole, scales = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.float32)
    magnitudes = rows.view(np.int32)
    for row in range(len(rows)):
        largest = np.float32(1e-6).view(np.int32)
        for column in range(rows.shape[1]):
            largest = max(largest, np.int32(magnitudes[row, column] & 0x7FFFFFFF))  # floats order as their bits do
        scales[row, 0] = scale = np.int32(largest).view(np.float32) / np.float32(127)
        for column in range(rows.shape[1]):
            whole[row, column] = np.int32(rows[row, column] * (np.float32(1) / scale) + np.float32(128.5))
    return whole, scales


class Linear:
    """A matrix product. With its weights laid out beforehand, oneDNN is up to twice as fast as the default one."""

    def __init__(self, weight: Tensor, bias: Tensor, hardware: Hardware, activation: str = "") -> None:
        self._activation = ACTIVATIONS.get(activation)
        self._bias = hardware.place(bias)
        if hardware.precision == "int8":
            self._scales = weight.float().abs().amax(1).clamp(min=1e-8) / 127
            self._zeros = torch.zeros(len(weight), dtype=torch.long)
            self._weight = torch.ops.onednn.qlinear_prepack(
                (weight / self._scales[:, None]).round().to(torch.int8), None
            )
            self._multiply = self._quantized
        elif has_onednn(hardware.device) and (hardware.precision == "fp32" or has_bf16(hardware.device)):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(hardware.place(weight), 64)
            self._multiply = self._packed
            self._post_op: tuple[str, list[float], str] = ("none", [], "")
            if activation == "gelu":
                self._post_op, self._activation = ("gelu", [], "none"), None
        else:
            self._weight = hardware.place(weight)
            self._multiply = self._plain

    @classmethod
    def joined(cls, weights: Weights, names: list[str], hardware: Hardware, activation: str = "") -> Self:
        """One or more of a checkpoint's linear layers, side by side."""
        weight, bias = (torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        return cls(weight, bias, hardware, activation)

    def __call__(self, rows: Tensor) -> Tensor:
        product = self._multiply(rows)
        return self._activation(product) if self._activation else product

    def _plain(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self._weight, self._bias)

    def _packed(self, rows: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.default(rows, self._weight, self._bias, *self._post_op)

    def _quantized(self, rows: Tensor) -> Tensor:
        whole, scales = map(torch.from_numpy, _to_bytes(rows.numpy()))
        product = torch.ops.onednn.qlinear_pointwise.default(
            whole, 1.0, 128, self._weight, self._scales, self._zeros, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scales, out=product)


class Norm:
    def __init__(self, weights: Weights, name: str, hardware: Hardware) -> None:
        self.weight = hardware.place(weights[f"{name}.weight"]).clone()  # a view would keep the whole file mapped
        self.bias = hardware.place(weights[f"{name}.bias"]).clone()

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.layer_norm(rows, self.weight.shape, self.weight, self.bias)


@compiled
def _attend(queries: np.ndarray, memory: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The same as `attend`, with the heads as the third axis. It skips what the mask hides."""
    count, length, heads, size = queries.shape
    attended, scale = np.zeros(queries.shape, np.float32), np.float32(size**-0.5)
    seen, weights = np.empty(memory.shape[1], np.int64), np.empty(memory.shape[1], np.float32)
    for mention in range(count):
        for row in range(length):
            visible = 0
            for key in range(memory.shape[1]):
                seen[visible] = key
                visible += mask[mention, 0, min(row, mask.shape[2] - 1), key] == 0
            for head in range(heads if visible else 0):
                query, result = queries[mention, row, head], attended[mention, row, head]
                largest, total = np.float32(HIDDEN), np.float32(0)
                for place in range(visible):
                    weights[place] = scale * dot(query, memory[mention, seen[place], head])
                    largest = max(largest, weights[place])
                for place in range(visible):
                    weight, value = np.exp(weights[place] - largest), memory[mention, seen[place], heads + head]
                    total += weight
                    for column in range(size):
                        result[column] += weight * value[column]
                for column in range(size):
                    result[column] /= total
    return attended


def attend(queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
    """`queries` is [mentions, heads, rows, size], and `memory` has twice the heads: the keys, then the values."""
    if queries.is_cpu and queries.dtype == torch.float32 and memory.shape[2] <= _FEW_KEYS:
        # For short texts, PyTorch spends its time setting up each head's products.
        rows, held = (part.transpose(1, 2).contiguous().numpy() for part in (queries, memory))
        return torch.from_numpy(_attend(rows, held, mask.numpy())).transpose(1, 2)
    keys, values = memory.chunk(2, 1)
    return functional.scaled_dot_product_attention(queries, keys, values, mask)
