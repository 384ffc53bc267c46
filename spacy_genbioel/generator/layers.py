"""Inference-only layers, in the number format that the device is quickest in."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import quantized
from ..core.hardware import Hardware, has_bf16, has_onednn, has_vnni
from ..core.kernels import compiled
from . import products
from .checkpoint import Weights

_EPSILON = 1e-5
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": torch.ops.aten.gelu_.default,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
}


def padded(indices: np.ndarray) -> np.ndarray:
    """Row numbers, filled up with zeros to a round count: oneDNN compiles a kernel for each count that it sees."""
    step = max(4, 1 << len(indices).bit_length() >> 4)
    return np.concatenate([indices, np.zeros(-len(indices) % step, indices.dtype)])


@compiled
def _to_floats(products: np.ndarray, row_scales: np.ndarray, scales: np.ndarray, bias: np.ndarray) -> None:
    """In place, since fresh memory costs as much as the product. `products` holds the bits of integers at first."""
    for row in range(len(products)):
        scale = row_scales[row]
        for column in range(len(bias)):
            whole = np.float32(products[row, column]).view(np.int32)
            products[row, column] = np.float32(whole) * scale * scales[column] + bias[column]


class Linear:
    """A matrix product. With its weights laid out beforehand, oneDNN is up to twice as fast as the default one."""

    def __init__(self, weight: Tensor, bias: Tensor, hardware: Hardware, activation: str = "") -> None:
        self._activation = ACTIVATIONS.get(activation)
        self._bias = hardware.place(bias)
        if hardware.precision == "int8" and has_vnni():
            whole, scales = quantized(weight.float().numpy(), np.int8)
            self._weight, self._terms = torch.from_numpy(whole).T.contiguous(), (scales, self._bias.numpy())
            self._multiply = self._quantized
        elif hardware.precision == "int8":
            whole, scales = quantized(weight.float().numpy(), np.int8)
            self._layer = products.Packed.of(whole, scales, self._bias.numpy(), activation == "gelu")
            self._multiply, self._activation = self._widened, None if activation == "gelu" else self._activation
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
        whole = np.empty(rows.shape, np.int8)
        row_scales = products.quantize_rows(rows.numpy(), 127, whole)
        found = torch._int_mm(torch.from_numpy(whole), self._weight).view(torch.float32)
        _to_floats(found.numpy(), row_scales, *self._terms)
        return found

    def _widened(self, rows: Tensor) -> Tensor:
        return torch.from_numpy(products.multiply(rows.numpy(), self._layer))


@compiled
def _add_and_normalize(rows: np.ndarray, added: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(rows)):
        own, total, squares = rows[row], np.float32(0), np.float32(0)
        for column in range(len(own)):
            own[column] += added[row, column]
            total += own[column]
        mean = total / np.float32(len(own))
        for column in range(len(own)):
            squares += (own[column] - mean) * (own[column] - mean)
        scale = np.float32((squares / len(own) + _EPSILON) ** -0.5)
        for column in range(len(own)):
            own[column] = (own[column] - mean) * scale * weight[column] + bias[column]


class Norm:
    """Layer normalisation of a sum, whose first term it may overwrite."""

    def __init__(self, weights: Weights, name: str, hardware: Hardware) -> None:
        self.weight = hardware.place(weights[f"{name}.weight"]).clone()  # a view would keep the whole file mapped
        self.bias = hardware.place(weights[f"{name}.bias"]).clone()
        # PyTorch's threads spin for a while after each call, on the cores that our own products need.
        self._arrays = (self.weight.numpy(), self.bias.numpy()) if hardware.precision == "int8" else None

    def __call__(self, rows: Tensor, added: Tensor) -> Tensor:
        if not self._arrays:
            return torch.layer_norm(rows.add_(added), self.weight.shape, self.weight, self.bias, _EPSILON)
        _add_and_normalize(rows.numpy(), added.numpy(), *self._arrays)
        return rows
