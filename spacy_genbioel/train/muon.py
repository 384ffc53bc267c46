"""The Muon optimiser (Jordan et al., 2024), at the step size of AdamW (Liu et al., 2025).

PyTorch's own always multiplies in bf16, which is twenty times slower on a CPU that lacks it, and one matrix at a time.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_ITERATIONS, _COEFFICIENTS = 5, (3.4445, -4.775, 2.0315)
_ADAMW_RMS = 0.2


def _orthogonalized(matrices: Tensor) -> Tensor:
    """A stack of matrices with their singular values brought near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalized(matrices.mT).mT
    linear, cubic, quintic = _COEFFICIENTS
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]], weight_decay: float, dtype: torch.dtype) -> None:
        """Each group has matrices as its `params`, and an `lr`."""
        super().__init__(groups, {"weight_decay": weight_decay})
        self._dtype = dtype

    def _direction(self, weight: Tensor) -> Tensor:
        """The gradient with Nesterov momentum."""
        assert weight.grad is not None
        if not (state := self.state[weight]):
            state["momentum_buffer"] = torch.zeros_like(weight)
        return weight.grad.lerp(state["momentum_buffer"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                updates = _orthogonalized(torch.stack(list(map(self._direction, weights))).to(self._dtype))
                for weight, update in zip(weights, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"] * _ADAMW_RMS * max(shape) ** 0.5)
