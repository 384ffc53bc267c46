"""Compiling inner loops, where NumPy would spend its time between calls or on temporary arrays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.extending import register_jitable

from .kernel_cache import KernelCache

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}
NOTHING = -1
_ITEM_MASK = (1 << 32) - 1


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Machine code, made at the first call and kept on disk. It does not check its indices."""
    kernel: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere to write; each process then compiles for itself
        kernel._cache = KernelCache(function)
    return cast(Function, kernel)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of compiled loops that makes and returns no array. Counting references would take most of its time."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def frozen(values: np.ndarray) -> np.ndarray:
    """A read-only view. Numba would otherwise compile a loop twice: for mapped arrays, and for new ones."""
    view = values.view()
    view.flags.writeable = False
    return view


@inlined
def dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for place in range(len(left)):
        total += np.float32(left[place]) * np.float32(right[place])
    return total


@inlined
def whole_dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    """Of 8-bit vectors, summed as integers."""
    total = np.int32(0)
    for place in range(len(left)):
        total = np.int32(total + np.int32(left[place]) * np.int32(right[place]))
    return np.float32(total)


@inlined
def holds(values: np.ndarray, wanted: int) -> bool:
    found = False
    for place in range(len(values)):
        found |= values[place] == wanted
    return found


@inlined
def first_at_least(keys: np.ndarray, key: int) -> int:
    """A binary search without a branch to mispredict."""
    low, size = 0, len(keys)
    while size > 1:
        low, size = low + (size >> 1) * (keys[low + (size >> 1)] < key), size - (size >> 1)
    return low + (size > 0 and keys[low] < key)


@inlined
def place_of(keys: np.ndarray, key: int) -> int:
    """The first, among sorted keys, or -1."""
    place = first_at_least(keys, key)
    return place if place < len(keys) and keys[place] == key else -1


@inlined
def keep_best(best: np.ndarray, score: int, item: int) -> int:
    """Enter an item in a table of the highest scores, which starts as `NOTHING`. A tie goes to the lower item.

    Returns the lowest score that is left in it.
    """
    entry, place = score << 32 | _ITEM_MASK - item, len(best) - 1
    if entry > best[place]:
        while place and entry > best[place - 1]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = entry
    return best[-1] >> 32


@inlined
def item_of(entry: int) -> int:
    return _ITEM_MASK - (entry & _ITEM_MASK)


@compiled
def kept_items(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `keep_best` left in each row, best first, as (row, item)."""
    rows, items, count = np.empty(tables.size, np.int64), np.empty(tables.size, np.int64), 0
    for row in range(len(tables)):
        for entry in tables[row]:
            if entry != NOTHING:
                rows[count], items[count], count = row, item_of(entry), count + 1
    return rows[:count], items[:count]


@compiled
def nearest_items(
    rows: np.ndarray, items: np.ndarray, cosines: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of (row, item) pairs that are sorted by row, each row's `count` nearest, best first. Ties keep their order."""
    tables = np.full((rows[-1] + 1 if len(rows) else 0, count), NOTHING, np.int64)
    for place in range(len(rows)):
        keep_best(tables[rows[place]], int((cosines[place] + 2.0) * (1 << 29)), place)
    rows, places = kept_items(tables)
    for place in range(len(places)):
        places[place] = items[places[place]]
    return rows, places
