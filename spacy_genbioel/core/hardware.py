"""The device, and the number format that it is quickest in."""

import platform
import re
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from .errors import InputError
from .fork import check_cuda_not_inherited


def check_device(name: str) -> None:
    """Raise unless there is such a device. This does not start CUDA, so the process can still fork.

    `device_count` asks NVIDIA's management library, while `is_available` would start the driver.
    """
    if not re.fullmatch(r"auto|(cpu|cuda)(:(0|[1-9][0-9]{0,8}))?", name):
        raise InputError(f'device: expected "auto", "cpu", "cuda" or "cuda:N", not "{name}"')
    kind, _, index = name.partition(":")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f'device: "{name}" is not available; PyTorch sees {torch.cuda.device_count()} GPUs')


def choose_device(name: str) -> torch.device:
    """The device that a setting names. This does not start CUDA either."""
    check_device(name)
    if name == "auto":
        name = "cuda" if torch.cuda.device_count() else "cpu"
    return torch.device(name)


def _start_device(name: str) -> torch.device:
    device = choose_device(name)
    check_cuda_not_inherited(device)
    if device.type == "cpu" or torch.cuda.is_available():
        return device
    if name != "auto":
        raise InputError(f'device: "{name}" is there, but CUDA cannot start; its driver may be too old for PyTorch')
    return torch.device("cpu")


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware; emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def has_onednn(device: torch.device) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


def _has_int8(device: torch.device) -> bool:
    return has_onednn(device) and torch.cpu._is_avx2_supported()


def has_vnni() -> bool:
    """Without it, PyTorch's 8-bit products saturate."""
    return torch.cpu._is_vnni_supported()


@dataclass(frozen=True)
class Hardware:
    _device: torch.device
    precision: str

    @classmethod
    def choose(cls, device_name: str = "auto", precision: str = "auto", prefer_int8: bool = False) -> Self:
        """For work that is about to begin: it starts CUDA, if that is the device."""
        device = _start_device(device_name)
        if precision == "auto":
            precision = "int8" if prefer_int8 and _has_int8(device) else "bf16" if has_bf16(device) else "fp32"
        if precision == "int8" and not _has_int8(device):
            raise InputError('precision: "int8" needs an x86 CPU with AVX2')
        return cls(device, precision)

    @property
    def device(self) -> torch.device:
        check_cuda_not_inherited(self._device)
        return self._device

    @property
    def dtype(self) -> torch.dtype:
        """What everything outside the 8-bit products is computed in."""
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype)
