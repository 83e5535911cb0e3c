"""Compiled message passing for the CPU. No kernel makes an array of edges x width.

Node arrays are nodes x heads x channels. Thread t takes the receivers `parts[t]` to `parts[t + 1]`
and writes only their rows, so a run repeats exactly.
"""

import numpy as np
from numba import njit, prange

from citebench.data.corpus import Floats, Ints

# Reordering lets sums use vector instructions; NaN and infinity keep their meaning.
_kernel = njit(
    cache=True, parallel=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy"
)


@_kernel
def dot(parts: Ints, ptr: Ints, src: Ints, sent: Floats, received: Floats, out: Floats) -> None:
    """`out_ij = sent_j . received_i`."""
    _, heads, channels = sent.shape
    for part in prange(len(parts) - 1):
        for i in range(parts[part], parts[part + 1]):
            for edge in range(ptr[i], ptr[i + 1]):
                j = np.uint32(src[edge])
                for h in range(heads):
                    total = np.float32(0)
                    for c in range(channels):
                        total += sent[j, h, c] * received[i, h, c]
                    out[edge, h] = total


@_kernel
def score(
    parts: Ints,
    ptr: Ints,
    src: Ints,
    keys: Floats,
    queries: Floats,
    a: Floats,
    slope: float,
    out: Floats,
) -> None:
    """`out_ij = a . lrelu(key_j + query_i)`."""
    heads, channels = a.shape
    for part in prange(len(parts) - 1):
        for i in range(parts[part], parts[part + 1]):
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
    parts: Ints, ptr: Ints, src: Ints, other: Floats, own: Floats, a: Floats, slope: float, grad: Floats,
    out: Floats, a_terms: Floats,
) -> None:  # fmt: skip
    """The gradient of `score` for one end's nodes. As `lrelu(x) = x lrelu'(x)`, each end adds its share of a's."""
    heads, channels = a.shape
    for part in prange(len(parts) - 1):
        for i in range(parts[part], parts[part + 1]):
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
                    a_terms[part, h, c] += out[i, h, c] * own[i, h, c]
                    out[i, h, c] *= a[h, c]


@njit(cache=True, nogil=True)
def subtract_peaks(ptr: Ints, scores: Floats, out: Floats) -> None:
    """Each score less the largest of its receiver."""
    for i in range(len(ptr) - 1):
        for h in range(scores.shape[1]):
            peak = np.float32(-np.inf)
            for edge in range(ptr[i], ptr[i + 1]):
                peak = max(peak, scores[edge, h])
            for edge in range(ptr[i], ptr[i + 1]):
                out[edge, h] = scores[edge, h] - peak


@njit(cache=True, nogil=True, error_model="numpy")
def normalise(ptr: Ints, weights: Floats) -> None:
    """Scale each receiver's weights to sum to 1, in place."""
    for i in range(len(ptr) - 1):
        for h in range(weights.shape[1]):
            total = np.float32(0)
            for edge in range(ptr[i], ptr[i + 1]):
                total += weights[edge, h]
            for edge in range(ptr[i], ptr[i + 1]):
                weights[edge, h] /= total


@njit(cache=True, nogil=True)
def softmax_gradient(ptr: Ints, weights: Floats, grad: Floats, out: Floats) -> None:
    """The gradient of the scores, from that of their softmax `weights`."""
    for i in range(len(ptr) - 1):
        for h in range(weights.shape[1]):
            mean = np.float32(0)
            for edge in range(ptr[i], ptr[i + 1]):
                mean += weights[edge, h] * grad[edge, h]
            for edge in range(ptr[i], ptr[i + 1]):
                out[edge, h] = weights[edge, h] * (grad[edge, h] - mean)
