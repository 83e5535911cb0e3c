"""The compiled kernels as differentiable torch functions."""

from collections.abc import Callable
from functools import lru_cache
from threading import get_ident
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from citebench.kit.graph import kernels
from citebench.kit.graph.edges import Edges


def _array(tensor: Tensor, heads: int | None = None) -> Any:
    """The tensor's memory; given `heads`, as nodes x heads x channels."""
    array = np.ascontiguousarray(tensor.numpy(force=True))
    return array if heads is None else array.reshape(len(array), heads, array.shape[1] // heads)


@lru_cache(1)
def _use_threads(count: int, caller: int) -> int:
    """Give numba, whose setting is per calling thread, as many threads as torch has."""
    usable: int = min(count, numba.config.NUMBA_NUM_THREADS)
    numba.set_num_threads(usable)
    torch.set_num_threads(
        count
    )  # starting numba's pool can reset the OpenMP runtime that both share
    return usable


def _launch(kernel: Callable[..., None], edges: Edges, *arguments: Any) -> None:
    """Run a kernel with about as many edges for each thread."""
    threads = _use_threads(torch.get_num_threads(), get_ident())
    parts = np.searchsorted(
        edges.ptr, (np.arange(threads + 1) * len(edges.src) // threads).astype(np.int32)
    )
    parts[-1] = edges.receivers
    kernel(parts, edges.ptr, edges.src, *arguments)


def _gather(edges: Edges, x: Tensor, weights: Tensor | None, base: Tensor | None) -> Tensor:
    """`embedding_bag` is torch's fastest sparse product. It has one weight a row, so each head's slice is a row."""
    heads = 1 if weights is None else weights.shape[1]
    src, starts = edges.src, edges.ptr[:-1]
    if heads > 1:
        head = np.arange(heads, dtype=np.int32)[:, None]
        src, starts = (src * heads + head).ravel(), (starts + head * len(src)).ravel()
    channels = x.shape[1] // heads
    rows = x.detach().contiguous().view(-1, channels)
    factors = None if weights is None else weights.detach().T.reshape(-1)
    sums = torch.embedding_bag(
        rows, torch.from_numpy(src), torch.from_numpy(starts), False, 0, False, factors
    )[0]
    if heads == 1:
        return sums if base is None else sums.add_(base)
    by_node, out = (
        sums.view(heads, -1, channels).transpose(0, 1),
        x.new_empty(edges.receivers, x.shape[1]),
    )
    if base is None:
        out.view_as(by_node).copy_(by_node)
    else:
        torch.add(base.reshape_as(by_node), by_node, out=out.view_as(by_node))
    return out


class Aggregate(Function):
    @staticmethod
    def forward(
        ctx: Any, edges: Edges, x: Tensor, weights: Tensor | None, base: Tensor | None
    ) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(x if ctx.needs_input_grad[2] else None, weights)
        return _gather(edges, x, weights, base)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weights = ctx.saved_tensors
        grad_x = grad_weights = None
        if ctx.needs_input_grad[1]:
            turned, positions = ctx.edges.transposition
            turned_weights = (
                None
                if weights is None
                else torch.from_numpy(_array(weights).take(positions, axis=0))
            )
            grad_x = _gather(turned, grad, turned_weights, None)
        if ctx.needs_input_grad[2]:
            grad_weights = weights.new_empty(weights.shape)
            heads = weights.shape[1]
            _launch(
                kernels.dot, ctx.edges, _array(x, heads), _array(grad, heads), _array(grad_weights)
            )
        return None, grad_x, grad_weights, grad if ctx.needs_input_grad[3] else None


class Score(Function):
    @staticmethod
    def forward(
        ctx: Any, edges: Edges, keys: Tensor, queries: Tensor, a: Tensor, slope: float
    ) -> Tensor:
        ctx.edges, ctx.slope = edges, np.float32(slope)
        ctx.save_for_backward(keys, queries, a)
        out = keys.new_empty(len(edges.src), len(a))
        _launch(
            kernels.score,
            edges,
            _array(keys, len(a)),
            _array(queries, len(a)),
            _array(a),
            ctx.slope,
            _array(out),
        )
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        keys, queries, a = ctx.saved_tensors
        grad_keys, grad_queries = keys.new_empty(keys.shape), queries.new_empty(queries.shape)
        a_terms = a.new_zeros(torch.get_num_threads(), *a.shape)
        turned, positions = ctx.edges.transposition
        for edges, other, own, per_edge, out in (
            (ctx.edges, keys, queries, _array(grad), grad_queries),
            (turned, queries, keys, _array(grad).take(positions, axis=0), grad_keys),
        ):
            nodes = _array(other, len(a)), _array(own, len(a))
            _launch(
                kernels.score_gradient,
                edges,
                *nodes,
                _array(a),
                ctx.slope,
                per_edge,
                _array(out, len(a)),
                _array(a_terms),
            )
        return None, grad_keys, grad_queries, a_terms.sum(0), None


class Softmax(Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        weights = scores.new_empty(scores.shape)
        kernels.subtract_peaks(edges.ptr, _array(scores), _array(weights))
        # Below e^-60 a weight is nothing beside the peak's 1, and denormal numbers would slow every later product.
        kernels.normalise(edges.ptr, _array(weights.clamp_(min=-60).exp_()))
        ctx.edges = edges
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (weights,) = ctx.saved_tensors
        out = weights.new_empty(weights.shape)
        kernels.softmax_gradient(ctx.edges.ptr, _array(weights), _array(grad), _array(out))
        return None, out
