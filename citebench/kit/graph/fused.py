"""The compiled kernels as differentiable torch functions. `ops` checks and calls them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from citebench.data.corpus import Ints
from citebench.kit.graph import kernels
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.simd import layout
from citebench.kit.graph.threads import in_ranges

# Below e^-60 a weight is nothing beside the peak's 1, and denormal numbers would slow every later
# product.
_LEAST_LOG_WEIGHT = -60


class Aggregate(Function):
    """The function behind `ops.aggregate`."""

    @staticmethod
    def forward(
        ctx: Any, edges: Edges, x: Tensor, weights: Tensor | None, base: Tensor | None
    ) -> Tensor:
        """`base` plus the sums of `x` by `weights` along the `edges`. `ctx` keeps the inputs."""
        ctx.edges = edges
        ctx.save_for_backward(x if ctx.needs_input_grad[2] else None, weights)
        return _gather(edges, x, as_array(weights), base)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the output."""
        x, weights = ctx.saved_tensors
        _, needs_x, needs_weights, needs_base = ctx.needs_input_grad
        grad_x = grad_weights = None
        if needs_x:
            grad_x = gather_back(ctx.edges, grad, as_array(weights))
        if needs_weights:
            grad_weights = _dot(ctx.edges, x, grad, weights.shape[1])
        return None, grad_x, grad_weights, grad if needs_base else None


class Dot(Function):
    """The function behind `ops.dot_scores`."""

    @staticmethod
    def forward(ctx: Any, edges: Edges, keys: Tensor, queries: Tensor, heads: int) -> Tensor:
        """The products of `keys` and `queries` in so many `heads` along the `edges`, for `ctx`."""
        ctx.edges = edges
        ctx.save_for_backward(keys, queries)
        return _dot(edges, keys, queries, heads)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the scores."""
        keys, queries = ctx.saved_tensors
        weights = as_array(grad)
        grad_keys = gather_back(ctx.edges, queries, weights)
        return None, grad_keys, _gather(ctx.edges, keys, weights, None), None


class Score(Function):
    """The function behind `ops.additive_scores`."""

    @staticmethod
    def forward(
        ctx: Any,
        edges: Edges,
        keys: Tensor,
        queries: Tensor,
        a: Tensor,
        slope: float,
        groups: tuple[Ints, Ints],
    ) -> Tensor:
        """The scores of the `edges`, from `keys`, `queries`, `a`, `slope` and `groups`.

        `ctx` keeps those.
        """
        heads, width = a.shape[1], keys.shape[1]
        ctx.edges = edges
        ctx.slope = slope
        ctx.groups = groups
        ctx.save_for_backward(keys, queries, a)
        scores = a.new_empty(len(edges.src), heads)
        inputs = as_array(keys), as_array(queries), as_array(a), groups[1], slope
        out, shape = as_array(scores), layout(width, heads)
        _along(kernels.score, edges, width, lambda _: (*inputs, out, shape))
        return scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the scores."""
        keys, queries, a = ctx.saved_tensors
        width = keys.shape[1]
        shape = layout(width, a.shape[1])
        a_terms = a.new_zeros(torch.get_num_threads(), *a.shape)
        vectors, terms = as_array(a), as_array(a_terms)

        def of_receivers(
            edges: Edges, other: Tensor, own: Tensor, groups: Ints, per_edge: Any
        ) -> Tensor:
            gradient = own.new_empty(own.shape)
            inputs = as_array(other), as_array(own), vectors, groups, ctx.slope, per_edge
            out = as_array(gradient)
            _along(
                kernels.score_gradient,
                edges,
                width,
                lambda part: (*inputs, out, terms[part], shape),
            )
            return gradient

        turned, positions = ctx.edges.transposition
        key_groups, query_groups = ctx.groups
        per_edge = as_array(grad)
        grad_queries = of_receivers(ctx.edges, keys, queries, query_groups, per_edge)
        grad_keys = of_receivers(turned, queries, keys, key_groups, per_edge.take(positions, 0))
        return None, grad_keys, grad_queries, a_terms.sum(0), None, None


class Softmax(Function):
    """The function behind `ops.softmax`."""

    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        """The softmax of the `scores` over each receiver's `edges`. `ctx` keeps it."""
        weights = scores.new_empty(scores.shape)
        out, shape = as_array(weights), layout(scores.shape[1])
        kernels.subtract_peaks(edges.ptr, as_array(scores), out, shape)
        weights.clamp_(min=_LEAST_LOG_WEIGHT).exp_()
        kernels.normalise(edges.ptr, out, shape)
        ctx.edges = edges
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of the scores, from the `grad` of the weights in `ctx`."""
        (weights,) = ctx.saved_tensors
        out = weights.new_empty(weights.shape)
        arrays = as_array(weights), as_array(grad), as_array(out)
        kernels.softmax_gradient(ctx.edges.ptr, *arrays, layout(weights.shape[1]))
        return None, out


class NormAndActivate(Function):
    """The function behind `ops.norm_and_activate`."""

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        gain: Tensor,
        bias: Tensor,
        base: Tensor | None,
        constants: tuple[Ints, float, float],
    ) -> Tensor:
        """`base` plus the activated norm of `x`, by its `gain` and `bias`, which `ctx` keeps.

        The `constants` are the rows' groups, the norm's epsilon and the activation's slope.
        """
        ctx.constants = constants
        ctx.save_for_backward(x, gain, bias)
        out = x.new_empty(x.shape)
        inputs = as_array(x), as_array(gain), as_array(bias), *constants
        kernels.norm_and_activate(*inputs, as_array(base), as_array(out), layout(x.shape[1]))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the output."""
        x, gain, bias = ctx.saved_tensors
        gradients = x.new_empty(x.shape), gain.new_zeros(gain.shape), bias.new_zeros(bias.shape)
        inputs = as_array(x), as_array(gain), as_array(bias), *ctx.constants, as_array(grad)
        kernels.norm_gradient(*inputs, *map(as_array, gradients), layout(x.shape[1]))
        return *gradients, grad if ctx.needs_input_grad[3] else None, None


def as_array(tensor: Tensor | None) -> Any:
    """A `tensor` as kernels take it: contiguous, and with bfloat16 as uint16. None stays None.

    It is for use inside a `Function`, where torch records no gradient.
    """
    if tensor is None:
        return None
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.view(torch.uint16)
    return tensor.contiguous().numpy()


def _gather(edges: Edges, x: Tensor, weights: Any, base: Tensor | None) -> Tensor:
    width = x.shape[1]
    out = x.new_empty(edges.receivers, width)
    shape = layout(width, 1 if weights is None else weights.shape[1])
    arguments = as_array(x), weights, as_array(base), as_array(out), shape
    _along(kernels.gather, edges, width, lambda _: arguments)
    return out


def gather_back(edges: Edges, x: Tensor, weights: Any = None) -> Tensor:
    """For each sender of the `edges`, the sum of its receivers' `x` by an array of `weights`."""
    if weights is None and x.dtype == torch.float32 and torch.get_num_threads() == 1:
        # The same sums in the same order, without the cost of turning the edges round.
        out = x.new_zeros(edges.senders, x.shape[1])
        kernels.scatter(edges.ptr, edges.src, as_array(x), as_array(out), layout(x.shape[1]))
        return out
    turned, positions = edges.transposition
    return _gather(turned, x, None if weights is None else weights.take(positions, axis=0), None)


def _dot(edges: Edges, sent: Tensor, received: Tensor, heads: int) -> Tensor:
    width = sent.shape[1]
    out = sent.new_empty(len(edges.src), heads, dtype=torch.float32)
    arguments = as_array(sent), as_array(received), as_array(out), layout(width, heads)
    _along(kernels.dot, edges, width, lambda _: arguments)
    return out


def _along(
    kernel: Callable[..., None],
    edges: Edges,
    width: int,
    arguments: Callable[[int], tuple[Any, ...]],
) -> None:
    """Run a `kernel` on ranges of the receivers of some `edges`, whose nodes have this `width`.

    `arguments` gives what follows the edges in the call, from the range's number.
    """

    def run(number: int, start: int, stop: int) -> None:
        kernel(start, stop, edges.ptr, edges.src, *arguments(number))

    in_ranges(run, edges.receivers, len(edges.src) * width, edges.ptr)
