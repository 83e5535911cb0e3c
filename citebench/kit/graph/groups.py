"""Linear maps on rows that come in groups, where each group has its own weights.

The weights are stacked along a first axis. One operation then serves, say, all the years of a
window, which costs far less than a call for each.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn.functional import leaky_relu

from citebench.data.corpus import Ints
from citebench.kit.dense import add_linear
from citebench.kit.graph import ops, product_kernels
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.fused import as_array, gather_back
from citebench.kit.graph.product_kernels import Picked
from citebench.kit.graph.threads import in_ranges

# Up to this width, a BLAS spends as long on calls and on copies of the rows as on the product.
_NARROW = 64
# The compiled products need widths that are multiples of this, to fill a vector register.
_REGISTER = 8


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a tensor, group by group.

    Attributes
    ----------
    sizes
        How many each group has.
    picks
        From the tensor's rows to these, which have one sender each; None if they are all of them.
    """

    sizes: list[int]
    picks: Edges | None = None

    @cached_property
    def ptr(self) -> Ints:
        """Where each group starts, and where the last one ends."""
        return np.array([0, *accumulate(self.sizes)])

    @cached_property
    def groups(self) -> Ints:
        """The group of each row."""
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    @cached_property
    def from_groups(self) -> Edges:
        """To each row from its group."""
        return Edges.one_each(self.groups, len(self.sizes))

    @cached_property
    def numbers(self) -> Ints:
        """Where each row stands in the tensor."""
        return np.arange(self.ptr[-1], dtype=np.int32) if self.picks is None else self.picks.src

    @property
    def alone(self) -> "Rows":
        """The same groups, in a tensor that has only these rows."""
        return self if self.picks is None else self._alone

    @cached_property
    def _alone(self) -> "Rows":
        return Rows(self.sizes)

    def subset(self, rows: Ints) -> "Rows":
        """Some distinct, ascending `rows` of a tensor that has only these."""
        if len(rows) == self.ptr[-1]:
            return self.alone
        sizes = np.diff(np.searchsorted(rows, self.ptr)).tolist()
        return Rows(sizes, Edges.one_each(rows, int(self.ptr[-1])))

    def of(self, x: Tensor) -> Tensor:
        """These rows of `x`."""
        return x if self.picks is None else ops.aggregate(self.picks, x)

    def map(self, layer: nn.Linear, x: Tensor, slope: float = 1.0) -> Tensor:
        """A stacked `layer` on these rows of `x`, then a LeakyReLU of this `slope`."""
        return self.linear(x, layer.weight, layer.bias, self.alone.from_groups, slope)

    def linear(
        self,
        x: Tensor,
        weight: Tensor,
        start: Tensor | None = None,
        from_start: Edges | None = None,
        slope: float = 1.0,
    ) -> Tensor:
        """`lrelu(start + x @ weight.T)` for these rows of `x`, which must be distinct.

        Parameters
        ----------
        weight
            Shape: (groups, outputs, inputs).
        start, from_start
            What the sums start from, and the edges by which each row gets one row of that.
            Without edges, `start` has a row for each of these.
        slope
            That of the LeakyReLU, above 0 and at most 1, where it changes nothing.
        """
        if start is None:
            start, from_start = weight.new_zeros(weight.shape[:2]), self.alone.from_groups
        self._check(x, weight, start, from_start)
        if torch.is_autocast_enabled(x.device.type):
            dtype = torch.get_autocast_dtype(x.device.type)
            x, weight, start = x.to(dtype), weight.to(dtype), start.to(dtype)
        if _suits_kernels(x, weight, start):
            out: Tensor = _CompiledLinear.apply(x, weight, start, self, from_start, slope)
            return out
        total = start.clone() if from_start is None else ops.aggregate(from_start, start)
        out = _AddProducts.apply(total, self.of(x), weight, self.sizes)
        return out if slope == 1 else leaky_relu(out, slope, inplace=True)

    def _check(self, x: Tensor, weight: Tensor, start: Tensor, from_start: Edges | None) -> None:
        # The kernels check no bounds.
        rows = int(self.ptr[-1])
        groups, outputs, inputs = weight.shape
        fits = (
            groups == len(self.sizes)
            and x.shape == (self.picks.senders if self.picks else rows, inputs)
            and start.shape == (from_start.senders if from_start else rows, outputs)
            and all(len(edges.src) == rows for edges in (self.picks, from_start) if edges)
        )
        if not fits:
            shapes = ", ".join(str(tuple(tensor.shape)) for tensor in (x, weight, start))
            raise ValueError(f"the shapes {shapes} do not fit groups of {self.sizes} rows")


@cache
def beats_blas() -> bool:
    """Whether this is an AMD CPU without AVX-512, where even wide compiled products beat MKL's."""
    capabilities = torch.cpu.get_capabilities()
    return "AMD" in capabilities.get("cpu_name", "") and not capabilities.get("avx512_f")


def _suits_kernels(x: Tensor, weight: Tensor, start: Tensor) -> bool:
    _, outputs, inputs = weight.shape
    return (
        x.device.type in ops.FUSED_DEVICES
        and x.dtype == weight.dtype == start.dtype == torch.float32
        and outputs % _REGISTER == inputs % _REGISTER == 0
        and (max(outputs, inputs) <= _NARROW or beats_blas())
    )


class _CompiledLinear(Function):
    """`Rows.linear` in one pass."""

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        weight: Tensor,
        start: Tensor,
        rows: Rows,
        from_start: Edges | None,
        slope: float,
    ) -> Tensor:
        out = x.new_empty(len(rows.numbers), weight.shape[1])
        in_turn = rows.alone.numbers
        starts = as_array(start), from_start.src if from_start else in_turn
        inputs, results = (as_array(x), rows.numbers), (as_array(out), in_turn)
        _multiply(rows, inputs, weight, starts, slope, results, transposed=True)
        ctx.constants = rows, from_start, slope
        ctx.save_for_backward(x, weight, None if slope == 1 else out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, out = ctx.saved_tensors
        rows, from_start, slope = ctx.constants
        needs_x, _, needs_start = ctx.needs_input_grad[:3]
        if out is not None:
            grad = torch.ops.aten.leaky_relu_backward(grad, out, slope, self_is_result=True)
        groups, outputs, inputs = weight.shape
        of_sums = as_array(grad)
        grad_x = grad_start = None
        if needs_x:
            grad_x = x.new_zeros(x.shape) if rows.picks else x.new_empty(x.shape)
            zeros = np.zeros((groups, inputs), np.float32), rows.alone.groups
            results = as_array(grad_x), rows.numbers
            factors = of_sums, rows.alone.numbers
            _multiply(rows, factors, weight, zeros, 1.0, results, transposed=False)
        if needs_start:
            grad_start = gather_back(from_start, grad) if from_start else grad
        grad_weight = weight.new_zeros(weight.shape)
        arguments = rows.ptr, (as_array(x), rows.numbers), of_sums, as_array(grad_weight)

        def run(_: int, first: int, last: int) -> None:
            product_kernels.matrix_gradient(first, last, *arguments, product_kernels.tile(inputs))

        in_ranges(run, outputs, of_sums.size)
        return grad_x, grad_weight, grad_start, None, None, None


def _multiply(
    rows: Rows,
    x: Picked,
    weight: Tensor,
    start: Picked,
    slope: float,
    out: Picked,
    *,
    transposed: bool,
) -> None:
    count, width = len(rows.numbers), out[0].shape[1]
    arguments = rows.ptr, x, as_array(weight), transposed, start, slope, out

    def run(_: int, first: int, last: int) -> None:
        product_kernels.multiply(first, last, *arguments, product_kernels.tile(width))

    in_ranges(run, count, count * width)


class _AddProducts(Function):
    """Adds each group's product to its rows of a total, which autograd would copy for each."""

    @staticmethod
    def forward(ctx: Any, total: Tensor, x: Tensor, weight: Tensor, sizes: list[int]) -> Tensor:
        ctx.sizes = sizes
        ctx.save_for_backward(x, weight)
        ctx.mark_dirty(total)
        for part, rows, matrix in zip(total.split(sizes), x.split(sizes), weight, strict=True):
            add_linear(part, rows, matrix)
        return total

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        grads = grad.split(ctx.sizes)
        grad_x = None
        if ctx.needs_input_grad[1]:
            grad_x = x.new_zeros(x.shape)
            for part, rows, matrix in zip(grad_x.split(ctx.sizes), grads, weight, strict=True):
                add_linear(part, rows, matrix.T)
        grad_weight = weight.new_zeros(weight.shape)
        for matrix, rows, inputs in zip(grad_weight, grads, x.split(ctx.sizes), strict=True):
            add_linear(matrix, rows.T, inputs.T)
        return grad, grad_x, grad_weight, None
