"""Inference-only layers, in the number format that the device is quickest in."""

import platform
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from ..errors import InputError
from .checkpoint import Weights

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or (index and not index.isdecimal()):
        raise InputError(f'device: expected "auto", "cpu", "cuda" or "cuda:N", not "{name}"')
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f'device: "{name}" is not available; PyTorch sees {torch.cuda.device_count()} GPUs')
    return torch.device(name)


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware; emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str

    @classmethod
    def choose(cls, device_name: str = "auto", precision: str = "auto") -> Self:
        device = choose_device(device_name)
        if precision == "auto":
            precision = "bf16" if has_bf16(device) else "fp32"
        return cls(device, precision)

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype)


class Linear:
    """One or more of a checkpoint's linear layers, side by side in one matrix product."""

    def __init__(self, weights: Weights, names: list[str], hardware: Hardware) -> None:
        self.weight = torch.cat([hardware.place(weights[f"{name}.weight"]) for name in names])
        self.bias = torch.cat([hardware.place(weights[f"{name}.bias"]) for name in names])
        # oneDNN with weights laid out beforehand is up to twice as fast as the default matrix product.
        self._packed = (
            hardware.device.type == "cpu"
            and platform.machine().lower() in ("x86_64", "amd64")
            and torch.backends.mkldnn.is_available()
            and (hardware.precision == "fp32" or has_bf16(hardware.device))
        )
        if self._packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 64)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._packed:
            return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")
        return functional.linear(rows, self.weight, self.bias)


class Norm:
    def __init__(self, weights: Weights, name: str, hardware: Hardware) -> None:
        self.weight = hardware.place(weights[f"{name}.weight"])
        self.bias = hardware.place(weights[f"{name}.bias"])

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.layer_norm(rows, self.weight.shape, self.weight, self.bias)
