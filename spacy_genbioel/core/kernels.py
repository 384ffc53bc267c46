"""Compiling inner loops, where NumPy would spend its time between calls or on temporary arrays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
NOTHING = -1
_ITEM_MASK = (1 << 32) - 1


def compiled(function: _Function) -> _Function:
    """Machine code, made at the first call and kept on disk. It does not check its indices."""
    kernel: Any = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)
    with suppress(RuntimeError):  # nowhere to write; each process then compiles for itself
        kernel._cache = KernelCache(function)
    return cast(_Function, kernel)


def frozen(values: np.ndarray) -> np.ndarray:
    """A read-only view. Numba would otherwise compile a loop twice: for mapped arrays, and for new ones."""
    view = values.view()
    view.flags.writeable = False
    return view


@compiled
def dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for place in range(len(left)):
        total += np.float32(left[place]) * np.float32(right[place])
    return total


@compiled
def holds(values: np.ndarray, wanted: int) -> bool:
    found = False
    for place in range(len(values)):
        found |= values[place] == wanted
    return found


@compiled
def keep_best(best: np.ndarray, score: int, item: int) -> None:
    """Enter an item in a table of the highest scores, which starts as `NOTHING`. A tie goes to the lower item."""
    entry, place = score << 32 | _ITEM_MASK - item, len(best) - 1
    if entry > best[place]:
        while place and entry > best[place - 1]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = entry


@compiled
def item_of(entry: int) -> int:
    return _ITEM_MASK - (entry & _ITEM_MASK)


def kept_items(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `keep_best` left in each row, best first, as (row, item)."""
    is_kept = tables != NOTHING
    return np.arange(len(tables)).repeat(is_kept.sum(1)), _ITEM_MASK - (tables[is_kept] & _ITEM_MASK)
