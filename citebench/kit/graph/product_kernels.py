"""Compiled float32 products for the CPU, in which each group of rows has its own matrix.

They differ from a BLAS in reading and writing rows where they lie, by lists of row numbers, and in
adding the bias and activating on the way. So a layer passes over memory once. Group g has the rows
from `ptr[g]` to `ptr[g + 1]`, and `shape` is the `tile` of the result's width.
"""

import math

import numpy as np

from citebench.data.corpus import Floats, Ints
from citebench.kit.graph.simd import Layout, kernel, layout, leaky_relu, load, prefetch, store

# Six rows of 16 sums, with the factors of one step, fill the 16 vector registers of AVX2.
_TILE_ROWS = 6
_TILE_COLUMNS = 16
# So many rows stay in the cache while a matrix's gradient passes over them again and again.
_CACHED_ROWS = 128
# A cache line holds so many numbers. Rows of a few lines arrive in time without being asked for.
_LINE = 16
_SHORT_ROW = 64
# An array with the numbers of some of its rows.
Picked = tuple[Floats, Ints]


def tile(width: int) -> Layout:
    """The layout of the columns that are summed at once, in a result of this `width`."""
    return layout(math.gcd(width, _TILE_COLUMNS))


@kernel
def multiply(
    first: int,
    last: int,
    ptr: Ints,
    x: Picked,
    matrices: Floats,
    transposed: bool,
    start: Picked,
    slope: float,
    out: Picked,
    shape: Layout,
) -> None:
    """Set the rows of `out` from `first` to `last` to `lrelu(start + x @ matrix)`.

    With `transposed`, each of the `matrices` is turned first.
    """
    every_row = np.arange(matrices.shape[1], dtype=np.int32)
    for group, matrix in enumerate(matrices):
        rows = slice(max(first, ptr[group]), min(last, ptr[group + 1]))
        if rows.start >= rows.stop:
            continue
        terms = _turned_tiles(matrix, shape) if transposed else _tiles((matrix, every_row), shape)
        starts, results = (start[0], start[1][rows]), (out[0], out[1][rows])
        _product((x[0], x[1][rows]), terms, starts, slope, results, shape)


@kernel
def matrix_gradient(
    first: int, last: int, ptr: Ints, x: Picked, grad: Floats, out: Floats, shape: Layout
) -> None:
    """Add `grad.T @ x` to the rows from `first` to `last` of each group's matrix in `out`."""
    wanted = np.arange(first, last, dtype=np.int32)
    # Rows that lie a power of 2 apart would push each other out of the cache, so they are copied.
    block = np.empty((_CACHED_ROWS, grad.shape[1] + _LINE), np.float32)
    for group in range(len(out)):
        total = out[group], wanted
        for begin in range(ptr[group], ptr[group + 1], _CACHED_ROWS):
            rows = slice(begin, min(begin + _CACHED_ROWS, ptr[group + 1]))
            for place, row in enumerate(grad[rows]):
                for column, value in enumerate(row):
                    block[place, column] = value
            terms = _tiles((x[0], x[1][rows]), shape)
            _product((block.T, wanted), terms, total, 1.0, total, shape)


@kernel
def _product(
    left: Picked, terms: Floats, start: Picked, slope: float, out: Picked, shape: Layout
) -> None:
    """`out = lrelu(start + left @ terms)`. The six sums have names, so that they get registers."""
    factors, starts, results = left[0], start[0], out[0]
    tiles, depth, _ = terms.shape
    count, lines = len(left[1]), depth // _LINE
    fetches = depth > _SHORT_ROW and factors.strides[1] == factors.itemsize
    for first in range(0, count, _TILE_ROWS):
        rows = _six(left[1], first, 1)
        start_at, result_at = _six(start[1], first, tiles), _six(out[1], first, tiles)
        for column in range(tiles):
            if fetches:
                for ahead in range(first + _TILE_ROWS, min(first + 2 * _TILE_ROWS, count)):
                    for line in range(column, lines, tiles):
                        prefetch(factors, left[1][ahead] * lines + line, shape)
                    prefetch(starts, start[1][ahead] * tiles + column, shape)
                    prefetch(results, out[1][ahead] * tiles + column, shape)
            a = load(starts, start_at[0] + column, shape)
            b = load(starts, start_at[1] + column, shape)
            c = load(starts, start_at[2] + column, shape)
            d = load(starts, start_at[3] + column, shape)
            e = load(starts, start_at[4] + column, shape)
            f = load(starts, start_at[5] + column, shape)
            for k in range(depth):
                term = load(terms, column * depth + k, shape)
                a = a + term * factors[rows[0], k]
                b = b + term * factors[rows[1], k]
                c = c + term * factors[rows[2], k]
                d = d + term * factors[rows[3], k]
                e = e + term * factors[rows[4], k]
                f = f + term * factors[rows[5], k]
            store(results, result_at[0] + column, leaky_relu(a, slope))
            store(results, result_at[1] + column, leaky_relu(b, slope))
            store(results, result_at[2] + column, leaky_relu(c, slope))
            store(results, result_at[3] + column, leaky_relu(d, slope))
            store(results, result_at[4] + column, leaky_relu(e, slope))
            store(results, result_at[5] + column, leaky_relu(f, slope))


@kernel
def _six(rows: Ints, first: int, scale: int) -> tuple[int, int, int, int, int, int]:
    """Six `rows` from the `first`, times a `scale`. Past the end, the last one is repeated."""
    end = len(rows) - 1
    return (
        rows[first] * scale,
        rows[min(first + 1, end)] * scale,
        rows[min(first + 2, end)] * scale,
        rows[min(first + 3, end)] * scale,
        rows[min(first + 4, end)] * scale,
        rows[min(first + 5, end)] * scale,
    )


@kernel
def _tiles(matrix: Picked, shape: Layout) -> Floats:
    """A copy of some rows, in the order in which they are read. Shape: (tiles, rows, columns)."""
    array, rows = matrix
    columns = len(shape[0])
    tiles = array.shape[1] // columns
    copy = np.empty((tiles, len(rows), columns), np.float32)
    for k, row in enumerate(rows):
        for column in range(tiles):
            store(copy, column * len(rows) + k, load(array, row * tiles + column, shape))
    return copy


@kernel
def _turned_tiles(matrix: Floats, shape: Layout) -> Floats:
    """The `_tiles` of the transpose of a whole `matrix`."""
    columns, depth = len(shape[0]), matrix.shape[1]
    copy = np.empty((len(matrix) // columns, depth, columns), np.float32)
    for column in range(len(copy)):
        rows = matrix[column * columns :]
        for k in range(depth):
            for row in range(columns):
                copy[column, k, row] = rows[row, k]
    return copy
