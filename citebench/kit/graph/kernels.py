"""Compiled message passing for the CPU. No kernel makes an array of edges x width.

Node arrays are nodes x width, in float32 or bfloat16, and edge arrays are edges x heads, in
float32. All sums are taken in float32. Receiver i has the edges from `ptr[i]` to `ptr[i + 1]`,
whose senders are in `src`. A kernel works on the receivers from `start` to `stop`, and its `shape`
is the `simd.layout` of a row.

None uses numba's parallel loops: they load a second OpenMP runtime beside torch's, which can crash
on macOS (numba#10492). Instead they release the interpreter's lock, so that several threads can
each run one on a range of receivers. A thread writes only those receivers' rows, so a run repeats
exactly.
"""

import numpy as np

from citebench.data.corpus import Floats, Ints
from citebench.kit.graph.simd import (
    Layout,
    head_sums,
    kernel,
    leaky_relu,
    load,
    load_heads,
    maximum,
    mean,
    standardise,
    store,
    where_positive,
    zeros,
)


@kernel
def gather(
    start: int,
    stop: int,
    ptr: Ints,
    src: Ints,
    x: Floats,
    weights: Floats | None,
    base: Floats | None,
    out: Floats,
    shape: Layout,
) -> None:
    """Set `out` to `base_i + sum_j weights_ij x_j`."""
    for i in range(start, stop):
        total = zeros(shape) if base is None else load(base, i, shape)
        for edge in range(ptr[i], ptr[i + 1]):
            message = load(x, src[edge], shape)
            if weights is not None:
                message = message * load_heads(weights, edge, shape)
            total = total + message
        store(out, i, total)


@kernel
def scatter(ptr: Ints, src: Ints, x: Floats, out: Floats, shape: Layout) -> None:
    """Add `x_i` to `out_j`. It writes the senders' rows, so it cannot be divided among threads."""
    for i in range(len(ptr) - 1):
        for edge in range(ptr[i], ptr[i + 1]):
            store(out, src[edge], load(out, src[edge], shape) + load(x, i, shape))


@kernel
def dot(
    start: int,
    stop: int,
    ptr: Ints,
    src: Ints,
    sent: Floats,
    received: Floats,
    out: Floats,
    shape: Layout,
) -> None:
    """Set `out` to `sent_j . received_i`, head by head."""
    for i in range(start, stop):
        for edge in range(ptr[i], ptr[i + 1]):
            store(out, edge, head_sums(load(sent, src[edge], shape) * load(received, i, shape)))


@kernel
def score(
    start: int,
    stop: int,
    ptr: Ints,
    src: Ints,
    keys: Floats,
    queries: Floats,
    a: Floats,
    groups: Ints,
    slope: float,
    out: Floats,
    shape: Layout,
) -> None:
    """Set `out` to `a . lrelu(keys_j + queries_i)`. `groups` names each receiver's row of `a`."""
    for i in range(start, stop):
        group = groups[i]
        for edge in range(ptr[i], ptr[i + 1]):
            joined = load(keys, src[edge], shape) + load(queries, i, shape)
            active = leaky_relu(joined, slope)
            store(out, edge, head_sums(active * load(a, group, shape)))


@kernel
def score_gradient(
    start: int,
    stop: int,
    ptr: Ints,
    src: Ints,
    other: Floats,
    own: Floats,
    a: Floats,
    groups: Ints,
    slope: float,
    grad: Floats,
    out: Floats,
    a_terms: Floats,
    shape: Layout,
) -> None:
    """From the `grad` of the scores, set `out` to that of the `own` end of the edges.

    `other` has the other end's nodes. As `lrelu(x) = x lrelu'(x)`, each end adds its share of the
    gradient of `a` to `a_terms`.
    """
    for i in range(start, stop):
        total = zeros(shape)
        for edge in range(ptr[i], ptr[i + 1]):
            joined = load(other, src[edge], shape) + load(own, i, shape)
            steep = load_heads(grad, edge, shape)
            total = total + where_positive(joined, steep, steep * slope)
        group = groups[i]
        store(a_terms, group, load(a_terms, group, shape) + total * load(own, i, shape))
        store(out, i, total * load(a, group, shape))


@kernel
def subtract_peaks(ptr: Ints, scores: Floats, out: Floats, shape: Layout) -> None:
    """Set `out` to each of the `scores` less the largest of its receiver."""
    for i in range(len(ptr) - 1):
        peak = zeros(shape) - np.inf
        for edge in range(ptr[i], ptr[i + 1]):
            peak = maximum(peak, load(scores, edge, shape))
        for edge in range(ptr[i], ptr[i + 1]):
            store(out, edge, load(scores, edge, shape) - peak)


@kernel
def normalise(ptr: Ints, weights: Floats, shape: Layout) -> None:
    """Scale the `weights` of each receiver to sum to 1, in place."""
    for i in range(len(ptr) - 1):
        total = zeros(shape)
        for edge in range(ptr[i], ptr[i + 1]):
            total = total + load(weights, edge, shape)
        for edge in range(ptr[i], ptr[i + 1]):
            store(weights, edge, load(weights, edge, shape) / total)


@kernel
def softmax_gradient(ptr: Ints, weights: Floats, grad: Floats, out: Floats, shape: Layout) -> None:
    """Set `out` to the scores' gradient, from the `grad` of their softmax `weights`."""
    for i in range(len(ptr) - 1):
        expected = zeros(shape)
        for edge in range(ptr[i], ptr[i + 1]):
            expected = expected + load(weights, edge, shape) * load(grad, edge, shape)
        for edge in range(ptr[i], ptr[i + 1]):
            store(out, edge, load(weights, edge, shape) * (load(grad, edge, shape) - expected))


@kernel
def norm_and_activate(
    x: Floats,
    gain: Floats,
    bias: Floats,
    groups: Ints,
    epsilon: float,
    slope: float,
    base: Floats | None,
    out: Floats,
    shape: Layout,
) -> None:
    """Set `out` to `base + lrelu(LayerNorm(x))`. `groups` names each row's `gain` and `bias`."""
    for i, group in enumerate(groups):
        standard, _ = standardise(load(x, i, shape), epsilon)
        normed = standard * load(gain, group, shape) + load(bias, group, shape)
        active = leaky_relu(normed, slope)
        store(out, i, active if base is None else active + load(base, i, shape))


@kernel
def norm_gradient(
    x: Floats,
    gain: Floats,
    bias: Floats,
    groups: Ints,
    epsilon: float,
    slope: float,
    grad: Floats,
    grad_x: Floats,
    grad_gain: Floats,
    grad_bias: Floats,
    shape: Layout,
) -> None:
    """From the `grad` of `norm_and_activate`, set `grad_x`, and add to the other two gradients."""
    for i, group in enumerate(groups):
        standard, scale = standardise(load(x, i, shape), epsilon)
        normed = standard * load(gain, group, shape) + load(bias, group, shape)
        of_active = load(grad, i, shape)
        of_normed = where_positive(normed, of_active, of_active * slope)
        store(grad_gain, group, load(grad_gain, group, shape) + of_normed * standard)
        store(grad_bias, group, load(grad_bias, group, shape) + of_normed)
        of_standard = of_normed * load(gain, group, shape)
        along = standard * mean(of_standard * standard)
        store(grad_x, i, (of_standard - mean(of_standard) - along) * scale)
