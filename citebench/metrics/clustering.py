"""Quality of a clustering. `clusters` has a label for each point."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citebench.metrics.shapes import aligned

_ROWS_AT_ONCE = 1000


def silhouettes(features: ArrayLike, clusters: ArrayLike) -> NDArray[np.float64] | None:
    """Each point's Euclidean silhouette, from its `features` (points x dimensions) and `clusters`.

    It is 0 for a point that is alone. Undefined for one cluster, or one cluster for each point.
    """
    from scipy.spatial.distance import cdist  # slow to import, which no other metric should pay

    points = np.asarray(features, np.float64)
    _, clusters = aligned(np.arange(len(points)), clusters)
    _, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(own):
        return None
    is_member = own[:, None] == np.arange(len(sizes))
    batches = np.split(points, range(_ROWS_AT_ONCE, len(points), _ROWS_AT_ONCE))
    distance_sums = np.concatenate([cdist(batch, points) @ is_member for batch in batches])
    within = distance_sums[is_member] / np.maximum(sizes[own] - 1, 1)
    between = np.where(is_member, np.inf, distance_sums / sizes).min(axis=1)
    larger = np.maximum(between, within)
    is_defined = (sizes[own] > 1) & (larger > 0)
    return np.divide(between - within, larger, out=np.zeros(len(own)), where=is_defined)


def silhouette(features: ArrayLike, clusters: ArrayLike) -> float | None:
    """The mean of the `silhouettes` of these `features` and `clusters`."""
    each = silhouettes(features, clusters)
    return None if each is None else float(each.mean())


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Agreement of a `first` and a `second` clustering: 1 if they are equal, about 0 by chance."""
    one, other = (np.unique(labels, return_inverse=True)[1] for labels in aligned(first, second))
    in_first, in_second = _pairs_within(one), _pairs_within(other)
    in_both = _pairs_within(one * len(other) + other)
    if in_first == in_second == in_both:
        return 1.0
    # Hubert and Arabie's index, times the number of all pairs so that only whole numbers occur.
    pairs = math.comb(len(one), 2)
    by_chance = in_first * in_second
    return 2 * (pairs * in_both - by_chance) / (pairs * (in_first + in_second) - 2 * by_chance)


def _pairs_within(clusters: NDArray[np.intp]) -> int:
    sizes = np.unique(clusters, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def explained_share(values: ArrayLike, clusters: ArrayLike) -> float | None:
    """The share of the variance of `values` that the `clusters` explain.

    This is the adjusted R², which is about 0 by chance.
    """
    values, clusters = aligned(values, clusters)
    numbers = np.asarray(values, np.float64)
    _, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if len(sizes) == len(own) or np.ptp(numbers) == 0:
        return None
    residuals = numbers - (np.bincount(own, numbers) / sizes)[own]
    return float(1 - residuals @ residuals / (len(own) - len(sizes)) / numbers.var(ddof=1))
