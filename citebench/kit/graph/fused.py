"""The compiled kernels as differentiable torch functions. `ops` checks and calls them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from citebench.kit.graph import kernels
from citebench.kit.graph.edges import Edges

# With fewer edges x width than this, to wake other threads takes longer than the work.
_NUMBERS_FOR_THREADS = 1_000_000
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
        return _gather(edges, x, weights, base)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the output."""
        x, weights = ctx.saved_tensors
        _, needs_x, needs_weights, needs_base = ctx.needs_input_grad
        grad_x = grad_weights = None
        if needs_x:
            turned, positions = ctx.edges.transposition
            turned_weights = None
            if weights is not None:
                turned_weights = torch.from_numpy(_array(weights).take(positions, axis=0))
            grad_x = _gather(turned, grad, turned_weights, None)
        if needs_weights:
            grad_weights = weights.new_empty(weights.shape)
            sent, received = (_array(nodes, heads=weights.shape[1]) for nodes in (x, grad))
            src, out = ctx.edges.src, _array(grad_weights)

            def run(_: int, ptr: Any, rows: slice) -> None:
                kernels.dot(ptr, src, sent, received[rows], out)

            _in_ranges(run, ctx.edges, x.shape[1])
        return None, grad_x, grad_weights, grad if needs_base else None


class Score(Function):
    """The function behind `ops.additive_scores`."""

    @staticmethod
    def forward(
        ctx: Any, edges: Edges, keys: Tensor, queries: Tensor, a: Tensor, slope: float
    ) -> Tensor:
        """The scores of the `edges`, from `keys`, `queries`, `a` and `slope`, which `ctx` keeps."""
        ctx.edges = edges
        ctx.slope = np.float32(slope)
        ctx.save_for_backward(keys, queries, a)
        scores = keys.new_empty(len(edges.src), len(a))
        sent, received = _array(keys, len(a)), _array(queries, len(a))
        vectors, out = _array(a), _array(scores)

        def run(_: int, ptr: Any, rows: slice) -> None:
            kernels.score(ptr, edges.src, sent, received[rows], vectors, ctx.slope, out)

        _in_ranges(run, edges, keys.shape[1])
        return scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each input in `ctx`, from the `grad` of the scores."""
        keys, queries, a = ctx.saved_tensors
        a_terms = a.new_zeros(torch.get_num_threads(), *a.shape)
        vectors, terms = _array(a), _array(a_terms)

        def of_receivers(edges: Edges, senders: Tensor, receivers: Tensor, per_edge: Any) -> Tensor:
            gradient = receivers.new_empty(receivers.shape)
            other, own, out = (_array(nodes, len(a)) for nodes in (senders, receivers, gradient))

            def run(part: int, ptr: Any, rows: slice) -> None:
                inputs = other, own[rows], vectors, ctx.slope, per_edge
                kernels.score_gradient(ptr, edges.src, *inputs, out[rows], terms[part])

            _in_ranges(run, edges, keys.shape[1])
            return gradient

        turned, positions = ctx.edges.transposition
        grad_queries = of_receivers(ctx.edges, keys, queries, _array(grad))
        grad_keys = of_receivers(turned, queries, keys, _array(grad).take(positions, axis=0))
        return None, grad_keys, grad_queries, a_terms.sum(0), None


class Softmax(Function):
    """The function behind `ops.softmax`."""

    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        """The softmax of the `scores` over each receiver's `edges`. `ctx` keeps it."""
        weights = scores.new_empty(scores.shape)
        kernels.subtract_peaks(edges.ptr, _array(scores), _array(weights))
        kernels.normalise(edges.ptr, _array(weights.clamp_(min=_LEAST_LOG_WEIGHT).exp_()))
        ctx.edges = edges
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of the scores, from the `grad` of the weights in `ctx`."""
        (weights,) = ctx.saved_tensors
        out = weights.new_empty(weights.shape)
        kernels.softmax_gradient(ctx.edges.ptr, _array(weights), _array(grad), _array(out))
        return None, out


def _array(tensor: Tensor, heads: int | None = None) -> Any:
    """The tensor's memory; given `heads`, as nodes x heads x channels."""
    array = np.ascontiguousarray(tensor.numpy(force=True))
    return array if heads is None else array.reshape(len(array), heads, array.shape[1] // heads)


def _in_ranges(run: Callable[[int, Any, slice], None], edges: Edges, width: int) -> None:
    """Divide the receivers into a range for each of torch's threads, with about as many edges.

    `run` gets each range's number, its stretch of `ptr`, and its rows.
    """
    threads = torch.get_num_threads()
    if threads == 1:
        run(0, edges.ptr, slice(None))
        return
    shares = (np.arange(threads) * len(edges.src) // threads).astype(np.int32)
    bounds = [*np.searchsorted(edges.ptr, shares).tolist(), edges.receivers]
    ranges = [
        (number, edges.ptr[start : stop + 1], slice(start, stop))
        for number, (start, stop) in enumerate(pairwise(bounds))
    ]
    here = ranges[:1] if len(edges.src) * width >= _NUMBERS_FOR_THREADS else ranges
    elsewhere = [_pool(threads - 1, os.getpid()).submit(run, *each) for each in ranges[len(here) :]]
    for each in here:
        run(*each)
    for future in elsewhere:
        future.result()


@lru_cache(1)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no thread, so each `process` has its own pool."""
    return ThreadPoolExecutor(threads)


def _gather(edges: Edges, x: Tensor, weights: Tensor | None, base: Tensor | None) -> Tensor:
    """Sums by `embedding_bag`, torch's fastest sparse product.

    It has one weight for a row, so each head's slice of a node is a row.
    """
    heads = 1 if weights is None else weights.shape[1]
    src, starts = edges.src, edges.ptr[:-1]
    if heads > 1:
        head = np.arange(heads, dtype=np.int32)[:, None]
        src, starts = (src * heads + head).ravel(), (starts + head * len(src)).ravel()
    channels = x.shape[1] // heads
    rows = x.detach().contiguous().view(-1, channels)
    factors = None if weights is None else weights.detach().T.reshape(-1)
    sums = torch.embedding_bag(
        rows, torch.from_numpy(src), torch.from_numpy(starts), per_sample_weights=factors
    )[0]
    if heads == 1:
        return sums if base is None else sums.add_(base)
    by_node = sums.view(heads, -1, channels).transpose(0, 1)
    out = x.new_empty(edges.receivers, x.shape[1])
    if base is None:
        out.view_as(by_node).copy_(by_node)
    else:
        torch.add(base.reshape_as(by_node), by_node, out=out.view_as(by_node))
    return out
