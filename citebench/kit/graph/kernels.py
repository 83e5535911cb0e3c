"""Compiled message passing for the CPU. No kernel makes an array of edges x width.

Node arrays are nodes x heads x channels, and edge arrays edges x heads. Receiver i has the edges
from `ptr[i]` to `ptr[i + 1]`, whose senders are in `src`.

None uses numba's parallel loops: they load a second OpenMP runtime beside torch's, which can crash
on macOS (numba#10492). Instead they release the interpreter's lock, so that several threads can
each run one on a range of receivers. A thread writes only those receivers' rows, so a run repeats
exactly.
"""

import numpy as np
from numba import njit

from citebench.data.corpus import Floats, Ints

# Reordering lets sums use vector instructions; NaN and infinity keep their meaning.
_kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


@_kernel
def dot(ptr: Ints, src: Ints, sent: Floats, received: Floats, out: Floats) -> None:
    """Set `out` to `sent_j . received_i`, for the edges of `ptr` and `src`."""
    _, heads, channels = sent.shape
    for i in range(len(ptr) - 1):
        for edge in range(ptr[i], ptr[i + 1]):
            j = np.uint32(src[edge])
            for h in range(heads):
                total = np.float32(0)
                for c in range(channels):
                    total += sent[j, h, c] * received[i, h, c]
                out[edge, h] = total


@_kernel
def score(
    ptr: Ints, src: Ints, keys: Floats, queries: Floats, a: Floats, slope: float, out: Floats
) -> None:
    """Set `out` to `a . lrelu(keys_j + queries_i)` at this `slope`, along `ptr` and `src`."""
    heads, channels = a.shape
    for i in range(len(ptr) - 1):
        for edge in range(ptr[i], ptr[i + 1]):
            j = np.uint32(src[edge])
            for h in range(heads):
                total = np.float32(0)
                for c in range(channels):
                    joined = keys[j, h, c] + queries[i, h, c]
                    total += a[h, c] * (joined if joined > 0 else slope * joined)
                out[edge, h] = total


@_kernel
def score_gradient(
    ptr: Ints,
    src: Ints,
    other: Floats,
    own: Floats,
    a: Floats,
    slope: float,
    grad: Floats,
    out: Floats,
    a_terms: Floats,
) -> None:
    """From the `grad` of the scores along `ptr` and `src`, set `out` to that of the `own` end.

    `other` has the other end's nodes, and `a` and `slope` are those of `score`. As
    `lrelu(x) = x lrelu'(x)`, each end adds its share of the gradient of `a` to `a_terms`.
    """
    heads, channels = a.shape
    for i in range(len(ptr) - 1):
        for h in range(heads):
            for c in range(channels):
                out[i, h, c] = 0
        for edge in range(ptr[i], ptr[i + 1]):
            j = np.uint32(src[edge])
            for h in range(heads):
                steep = grad[edge, h]
                flat = slope * steep
                for c in range(channels):
                    out[i, h, c] += steep if other[j, h, c] + own[i, h, c] > 0 else flat
        for h in range(heads):
            for c in range(channels):
                a_terms[h, c] += out[i, h, c] * own[i, h, c]
                out[i, h, c] *= a[h, c]


@njit(cache=True, nogil=True)
def subtract_peaks(ptr: Ints, scores: Floats, out: Floats) -> None:
    """Set `out` to each of the `scores` less the largest of its receiver in `ptr`."""
    for i in range(len(ptr) - 1):
        for h in range(scores.shape[1]):
            peak = np.float32(-np.inf)
            for edge in range(ptr[i], ptr[i + 1]):
                peak = max(peak, scores[edge, h])
            for edge in range(ptr[i], ptr[i + 1]):
                out[edge, h] = scores[edge, h] - peak


@njit(cache=True, nogil=True, error_model="numpy")
def normalise(ptr: Ints, weights: Floats) -> None:
    """Scale the `weights` of each receiver in `ptr` to sum to 1, in place."""
    for i in range(len(ptr) - 1):
        for h in range(weights.shape[1]):
            total = np.float32(0)
            for edge in range(ptr[i], ptr[i + 1]):
                total += weights[edge, h]
            for edge in range(ptr[i], ptr[i + 1]):
                weights[edge, h] /= total


@njit(cache=True, nogil=True)
def softmax_gradient(ptr: Ints, weights: Floats, grad: Floats, out: Floats) -> None:
    """Set `out` to the scores' gradient, from the `grad` of their softmax `weights` by `ptr`."""
    for i in range(len(ptr) - 1):
        for h in range(weights.shape[1]):
            mean = np.float32(0)
            for edge in range(ptr[i], ptr[i + 1]):
                mean += weights[edge, h] * grad[edge, h]
            for edge in range(ptr[i], ptr[i + 1]):
                out[edge, h] = weights[edge, h] * (grad[edge, h] - mean)
