"""Products with 8-bit weights on a CPU that has AVX2 but no VNNI, where PyTorch's are no faster than in fp32.

The inputs have 16 bits, so that one instruction, `vpmaddwd`, multiplies 16 pairs and no sum saturates. Numba's
vectoriser does not find that instruction, so the inner loop is spelt out as vectors.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..core.kernels import compiled, inlined

_ROWS, _COLUMNS, _LANES = 4, 16, 8  # of a tile, whose sums stay in registers; and of a register
_ROWS_PER_THREAD = 64  # fewer are not worth starting one


class Packed(NamedTuple):
    weights: np.ndarray  # in the order of use: [tiles, pairs of inputs, a tile's columns, 2]
    scales: np.ndarray
    bias: np.ndarray
    has_gelu: bool

    @classmethod
    def of(cls, weights: np.ndarray, scales: np.ndarray, bias: np.ndarray, has_gelu: bool) -> Packed:
        """`weights` is [outputs, inputs]."""
        whole = np.pad(weights, ((0, -len(weights) % _COLUMNS), (0, weights.shape[1] % 2)))
        tiles = whole.reshape(len(whole) // _COLUMNS, _COLUMNS, -1, 2).transpose(0, 2, 1, 3)
        return cls(np.ascontiguousarray(tiles), scales, bias, has_gelu)


@intrinsic
def _fill_tile(_: Any, rows: Any, weights: Any, sums: Any) -> Any:
    """`sums[row, column]` from `rows[row, input]` and one tile of `Packed` weights. All are contiguous."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, weights, sums = (
            context.make_array(kind)(context, builder, one) for kind, one in zip(signature.args, arguments, strict=True)
        )
        word, pairs = ir.IntType(32), builder.extract_value(weights.shape, 0)
        totals_type, wide = ir.VectorType(word, _LANES), ir.VectorType(word, 2 * _LANES)

        def item(array: Any, kind: Any, stride: Any, row: Any, column: Any) -> Any:
            stride, row, column = (pairs.type(one) if isinstance(one, int) else one for one in (stride, row, column))
            place = builder.add(builder.mul(stride, row), column)
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [place])

        def lanes(vector: Any, places: list[int]) -> Any:
            return builder.shuffle_vector(vector, vector, ir.VectorType(word, len(places))(places))

        parts = _COLUMNS // _LANES
        cells = list(product(range(_ROWS), range(parts)))
        totals = [cgutils.alloca_once_value(builder, totals_type(None)) for _ in cells]
        with cgutils.for_range(builder, pairs) as loop:
            for (row, part), total in zip(cells, totals, strict=True):
                left = builder.load(item(rows, ir.VectorType(word, 1), pairs, row, loop.index), align=2)
                left = builder.bitcast(lanes(left, [0] * _LANES), ir.VectorType(ir.IntType(16), 2 * _LANES))
                right = item(weights, ir.VectorType(ir.IntType(8), 2 * _LANES), parts, loop.index, part)
                both = builder.mul(builder.sext(left, wide), builder.sext(builder.load(right, align=1), wide))
                even, odd = (lanes(both, list(range(first, 2 * _LANES, 2))) for first in (0, 1))
                builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        for (row, part), total in zip(cells, totals, strict=True):
            builder.store(builder.load(total), item(sums, totals_type, parts, row, part), align=4)

    return types.void(rows, weights, sums), generate


@inlined
def _gelu(value: np.float32) -> np.float32:
    """By Abramowitz and Stegun's formula 7.1.28 for erf, which has no `exp` to keep a loop from vectorising."""
    size, power = min(abs(value), np.float32(8)) * np.float32(0.5**0.5), np.float32(0)
    for term in (4.30638e-5, 2.765672e-4, 1.520143e-4, 9.2705272e-3, 4.22820123e-2, 7.05230784e-2, 1.0):
        power = power * size + np.float32(term)
    for _ in range(4):
        power *= power
    return max(value, np.float32(0)) - abs(value) / (power + power)


@compiled
def quantize_rows(rows: np.ndarray, limit: int, whole: np.ndarray) -> np.ndarray:
    """Write integers up to `limit`. Each row has its own scale, so its result does not depend on its neighbours."""
    scales, magnitudes = np.empty(len(rows), np.float32), rows.view(np.int32)
    for row in range(len(rows)):
        largest = np.float32(1e-6).view(np.int32)
        for column in range(rows.shape[1]):
            largest = max(largest, np.int32(magnitudes[row, column] & 0x7FFFFFFF))  # floats order as their bits do
        scales[row] = scale = np.int32(largest).view(np.float32) / np.float32(limit)
        for column in range(rows.shape[1]):
            whole[row, column] = np.int32(np.rint(rows[row, column] * (np.float32(1) / scale)))
    return scales


@compiled
def _multiply(rows: np.ndarray, layer: Packed, found: np.ndarray) -> None:
    (count, width), (weights, scales, bias, has_gelu) = rows.shape, layer
    whole = np.zeros((count + -count % _ROWS, 2 * weights.shape[1]), np.int16)
    row_scales = quantize_rows(rows, min(2**15 - 1, 2**24 // width), whole)  # so that no sum can pass 31 bits
    sums = np.empty((_ROWS, _COLUMNS), np.int32)
    for tile in range(len(weights)):
        first = np.uint64(tile * _COLUMNS)
        for start in range(0, count, _ROWS):
            _fill_tile(whole[start:], weights[tile], sums)  # type: ignore[call-arg]
            for row in range(start, min(start + _ROWS, count)):
                for place in range(np.uint64(min(_COLUMNS, len(bias) - tile * _COLUMNS))):
                    value = np.float32(sums[row - start, place]) * row_scales[row]
                    found[row, first + place] = value * scales[first + place] + bias[first + place]
    for row in range(count if has_gelu else 0):
        for column in range(len(bias)):
            found[row, column] = _gelu(found[row, column])


def multiply(rows: np.ndarray, layer: Packed) -> np.ndarray:
    found = np.empty((len(rows), len(layer.bias)), np.float32)
    threads = min(torch.get_num_threads(), len(rows) // _ROWS_PER_THREAD)
    if threads < 2:
        _multiply(rows, layer, found)
        return found
    (own, *others) = zip(np.array_split(rows, threads), np.array_split(found, threads), strict=True)
    with ThreadPoolExecutor(threads - 1) as pool:  # one that was kept would not outlive a fork
        waiting = [pool.submit(_multiply, part, layer, into) for part, into in others]
        _multiply(own[0], layer, own[1])
    for one in waiting:
        one.result()
    return found
