"""A row of an array as one value in a numba kernel, so that arithmetic on it uses vector registers.

numba vectorises only long loops, and a head's 16 or 32 channels are too few. A `Row` has its length
in its type instead, so LLVM writes the vector instructions of whatever processor it runs on. The
price is that a kernel is compiled, and cached, once for each `layout`.

Rows hold float32. They take `+`, `-`, `*` and `/` with rows and with numbers. An array of uint16
is read and written as bfloat16, which numpy lacks. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from citebench._support.compiled import compiled

Layout = tuple[tuple[bool, ...], ...]
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
# Sums may be reordered and fused with products; NaN and infinity keep their meaning.
_FLAGS = ("reassoc", "contract", "nsz")
# The arguments of LLVM's prefetch: for reading, into every level of cache, and data, not code.
_READ_DATA_SOON = _INT(0), _INT(3), _INT(1)
# A bfloat16 is the upper half of a float32.
_HALF_BITS = 16
_BELOW_HALF_A_STEP = 0x7FFF
_BFLOAT16_NAN = 0x7FC0


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a `function` that works on rows. As in numpy, it may divide by zero."""
    return compiled(function, inlines=Path(__file__), error_model="numpy")


@cache
def layout(width: int, heads: int = 1) -> Layout:
    """The argument whose type tells a kernel the `width` of its rows, and their `heads`."""
    return ((False,) * (width // heads),) * heads


class Row(types.Type):  # type: ignore[misc]
    """numba's type for a row of so many `heads`, each of so many `channels`."""

    def __init__(self, heads: int, channels: int) -> None:
        self.heads = heads
        self.channels = channels
        self.width = heads * channels
        # LLVM would keep a vector of another length than a power of 2 as separate numbers.
        self.lanes = 1 << max(self.width - 1, 0).bit_length()
        super().__init__(f"Row({heads}, {channels})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.VectorType(_FLOAT, row.lanes))


@intrinsic
def zeros(_: Any, shape: Any) -> Any:
    """A row of zeros, with the layout `shape`."""
    row = _row_of(shape)
    return row(shape), lambda *_: _constant(_FLOAT, row.lanes, 0)


@intrinsic
def load(_: Any, array: Any, index: Any, shape: Any) -> Any:
    """The row at an `index` of a contiguous `array`, with the layout `shape`."""
    row = _row_of(shape)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = builder.load(_address(context, builder, signature, values, row.width), align=1)
        padded = _pick(builder, stored, range(row.width), row.lanes)
        if array.dtype == types.float32:
            return padded
        bits = builder.zext(padded, ir.VectorType(_INT, row.lanes))
        shifted = builder.shl(bits, _constant(_INT, row.lanes, _HALF_BITS))
        return builder.bitcast(shifted, context.get_value_type(row))

    return row(array, index, shape), generate


@intrinsic
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """Write a `row` at an `index` of a contiguous `array`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        padded = values[2] if array.dtype == types.float32 else _bfloat16(builder, values[2])
        stored = _pick(builder, padded, range(row.width), row.width)
        builder.store(stored, _address(context, builder, signature, values, row.width), align=1)

    return types.none(array, index, row), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any, shape: Any) -> Any:
    """Start to bring the row at an `index` of an `array`, of the layout `shape`, into the cache."""
    row = _row_of(shape)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, row.width)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *_READ_DATA_SOON])

    return types.none(array, index, shape), generate


@intrinsic
def load_heads(_: Any, array: Any, index: Any, shape: Any) -> Any:
    """A row of the layout `shape` that repeats each head's number in `array[index]`."""
    row = _row_of(shape)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = builder.load(_address(context, builder, signature, values, row.heads), align=1)
        heads = [place // row.channels for place in range(row.width)]
        return _pick(builder, numbers, heads, row.lanes)

    return row(array, index, shape), generate


@intrinsic
def head_sums(_: Any, row: Any) -> Any:
    """The sum of each head of a `row`, as a row of one channel."""
    sums = Row(row.heads, 1)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = _constant(_FLOAT, sums.lanes, 0)
        for head in range(row.heads):
            places = range(head * row.channels, (head + 1) * row.channels)
            head_sum = _sum(builder, values[0], places)
            result = builder.insert_element(result, head_sum, _INT(head))
        return result

    return sums(row), generate


@intrinsic
def mean(_: Any, row: Any) -> Any:
    """The mean of a whole `row`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fmul(_sum(builder, values[0], range(row.width)), _FLOAT(1 / row.width))

    return types.float32(row), generate


@intrinsic
def where_positive(_: Any, row: Any, chosen: Any, otherwise: Any) -> Any:
    """The row `chosen` in the places where a `row` is above 0, and `otherwise` in the others."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", values[0], _constant(_FLOAT, row.lanes, 0))
        return builder.select(is_positive, values[1], values[2])

    return row(row, chosen, otherwise), generate


@intrinsic
def maximum(_: Any, row: Any, other: Any) -> Any:
    """The larger of a `row` and an `other` in each place, and the other's number if one is NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return row(row, other), generate


@njit(inline="always")
def leaky_relu(row: Any, slope: float) -> Any:
    """The LeakyReLU of a `row`, at a `slope` of at most 1."""
    return maximum(row, row * slope)


@njit(inline="always")
def standardise(row: Any, epsilon: float) -> tuple[Any, float]:
    """The `row` with mean 0 and variance 1, and the factor that it took, as in a LayerNorm.

    `epsilon` is added to the variance.
    """
    centred = row - mean(row)
    scale = 1 / math.sqrt(mean(centred * centred) + epsilon)
    return centred * scale, scale


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let a row stand left of an operator, with a row or a number on its right."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            other = values[1]
            if right != left:
                single = builder.insert_element(_constant(_FLOAT, 1, 0), other, _INT(0))
                other = _pick(builder, single, [0] * left.lanes, left.lanes)
            return getattr(builder, instruction)(values[0], other, flags=_FLAGS)

        return left(left, left if right == left else types.float32), generate

    @overload(symbol)
    def for_rows(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Row) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _row_of(shape: Any) -> Row:
    return Row(len(shape), len(shape[0]))


def _constant(element: Any, width: int, value: int) -> Any:
    return ir.Constant(ir.VectorType(element, width), [value] * width)


def _pick(builder: Any, vector: Any, places: Sequence[int], lanes: int) -> Any:
    """The numbers at some `places` of a `vector`, and then zeros, to fill so many `lanes`."""
    length = vector.type.count
    mask = ir.Constant(ir.VectorType(_INT, lanes), [*places, *[length] * (lanes - len(places))])
    return builder.shuffle_vector(vector, _constant(vector.type.element, length, 0), mask)


def _sum(builder: Any, whole: Any, places: range) -> Any:
    vector = _pick(builder, whole, places, len(places))
    name = f"llvm.vector.reduce.fadd.v{vector.type.count}f32"
    function_type = ir.FunctionType(_FLOAT, [_FLOAT, vector.type])
    reduce = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(reduce, [_FLOAT(0), vector], fastmath=_FLAGS)


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    """Where a row of this `width` starts. The first two `values` are its array and its index."""
    array, index = signature.args[:2]
    start = context.make_array(array)(context, builder, values[0]).data
    row = context.cast(builder, values[1], index, types.intp)
    first = builder.gep(start, [builder.mul(row, row.type(width))])
    vector = ir.VectorType(context.get_data_type(array.dtype), width)
    return builder.bitcast(first, vector.as_pointer())


def _bfloat16(builder: Any, vector: Any) -> Any:
    """The bits of the nearest bfloat16 numbers. A tie goes to the even one, as in torch."""
    width = vector.type.count
    half = _constant(_INT, width, _HALF_BITS)
    bits = builder.bitcast(vector, ir.VectorType(_INT, width))
    is_odd = builder.and_(builder.lshr(bits, half), _constant(_INT, width, 1))
    rounding = builder.add(is_odd, _constant(_INT, width, _BELOW_HALF_A_STEP))
    rounded = builder.lshr(builder.add(bits, rounding), half)
    is_nan = builder.fcmp_unordered("uno", vector, vector)
    kept = builder.select(is_nan, _constant(_INT, width, _BFLOAT16_NAN), rounded)
    return builder.trunc(kept, ir.VectorType(ir.IntType(_HALF_BITS), width))
