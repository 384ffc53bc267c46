"""Attention over packed rows, each of which sees its own few rows of a memory."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..core.arrays import rank_within, run_starts
from ..core.hardware import Hardware
from ..core.kernels import compiled, dot
from .layers import padded

_HIDDEN = -1e9  # in a mask
_FEW_KEYS = 48  # up to here, PyTorch on a CPU spends its time setting up each head's products


class Visible(NamedTuple):
    """Row `r` sees the memory's rows `keys[starts[r]:ends[r]]`. Rows are sorted by mention, and mentions share none."""

    mentions: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray


@compiled
def _attend(
    rows: np.ndarray, memory: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray, heads: int
) -> np.ndarray:
    size, first_key = rows.shape[2], memory.shape[1] - 2 * heads
    attended, scale = np.zeros((len(rows), heads, size), np.float32), np.float32(size**-0.5)
    weights = np.empty(_FEW_KEYS, np.float32)
    for row in range(len(starts)):
        first, count = starts[row], ends[row] - starts[row]
        for head in range(heads):
            largest, total = np.float32(_HIDDEN), np.float32(0)
            for place in range(count):
                weights[place] = scale * dot(rows[row, head], memory[keys[first + place], first_key + head])
                largest = max(largest, weights[place])
            for place in range(count):
                weights[place] = np.exp(weights[place] - largest)
                total += weights[place]
            for place in range(count):
                key, weight = keys[first + place], weights[place] / total
                for column in range(size):
                    attended[row, head, column] += weight * memory[key, first_key + heads + head, column]
    return attended


@compiled
def _seated(visible: Visible, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The memory's rows that each mention sees, and a mask over those for each of its rows."""
    mentions, starts, ends, keys = visible
    seats, counts = np.full(keys.max() + 1, -1), np.zeros(mentions[-1] + 1, np.int64)
    for row, mention in enumerate(mentions):
        for key in keys[starts[row] : ends[row]]:
            if seats[key] < 0:
                seats[key] = counts[mention]
                counts[mention] += 1
    seen = np.zeros((len(counts), counts.max()), np.int64)
    mask = np.full((len(counts), 1, columns.max() + 1, counts.max()), _HIDDEN, np.float32)
    for row, mention in enumerate(mentions):
        for key in keys[starts[row] : ends[row]]:
            seen[mention, seats[key]], mask[mention, 0, columns[row], seats[key]] = key, 0
    return seen, mask


class _Grid:
    """The rows as a padded [mentions, columns] grid, for PyTorch's attention."""

    def __init__(self, visible: Visible, hardware: Hardware) -> None:
        mentions = visible.mentions[run_starts(visible.mentions)].searchsorted(visible.mentions)
        columns = rank_within(mentions)
        seen, mask = _seated(visible._replace(mentions=mentions), columns)
        rows = np.zeros((len(seen), mask.shape[2]), np.int64)  # padding repeats row 0
        rows[mentions, columns] = np.arange(len(mentions))
        cells = padded(mentions * rows.shape[1] + columns)
        self._rows, self._seen, self._cells = (torch.from_numpy(one).to(hardware.device) for one in (rows, seen, cells))
        self._mask = hardware.place(torch.from_numpy(mask))

    def __call__(self, queries: Tensor, memory: Tensor) -> Tensor:
        keys, values = memory[self._seen].transpose(1, 2).chunk(2, 1)
        attended = functional.scaled_dot_product_attention(
            queries[self._rows].transpose(1, 2), keys, values, self._mask
        )
        return attended.transpose(1, 2).flatten(0, 1)[self._cells].flatten(1)


class Attend:
    """Takes rows that start with their queries, and a memory whose rows end with their keys and their values."""

    def __init__(self, visible: Visible, heads: int, size: int, hardware: Hardware) -> None:
        self._visible, self._heads, self._size = visible, heads, size
        is_short = hardware.device.type == "cpu" and (visible.ends - visible.starts).max() <= _FEW_KEYS
        self._grid = None if is_short else _Grid(visible, hardware)

    def __call__(self, rows: Tensor, memory: Tensor) -> Tensor:
        heads, size = self._heads, self._size
        if self._grid:
            return self._grid(
                rows.unflatten(1, (-1, size))[:, :heads], memory.unflatten(1, (-1, size))[:, -2 * heads :]
            )
        own, held = rows.float().numpy(), memory.float().numpy()
        found = _attend(own.reshape(len(own), -1, size), held.reshape(len(held), -1, size), *self._visible[1:], heads)
        return torch.from_numpy(found.reshape(len(own), -1)).to(rows.dtype)
