"""Quality of a clustering."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROWS_AT_ONCE = 1000


def silhouettes(features: ArrayLike, clusters: ArrayLike) -> NDArray[np.float64] | None:
    """Each point's Euclidean silhouette; 0 for one that is alone. Undefined for one cluster, or one cluster a point."""
    from scipy.spatial.distance import cdist  # slow to import, which no other metric should pay

    points = np.asarray(features, np.float64)
    _, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(own):
        return None
    members, rows = own[:, None] == np.arange(len(sizes)), np.arange(len(own))
    sums = np.concatenate(
        [
            cdist(points[row : row + _ROWS_AT_ONCE], points) @ members
            for row in rows[::_ROWS_AT_ONCE]
        ]
    )
    within = sums[rows, own] / np.maximum(sizes[own] - 1, 1)
    between = np.where(members, np.inf, sums / sizes).min(axis=1)
    return (between - within) / np.maximum(np.maximum(between, within), 1e-300) * (sizes[own] > 1)


def silhouette(features: ArrayLike, clusters: ArrayLike) -> float | None:
    """Their mean."""
    each = silhouettes(features, clusters)
    return None if each is None else float(each.mean())


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Agreement of two clusterings: 1 if they are the same, and about 0 by chance."""
    from sklearn.metrics import adjusted_rand_score

    return float(
        adjusted_rand_score(
            *(np.unique(labels, return_inverse=True)[1] for labels in (first, second))
        )
    )


def explained_share(values: ArrayLike, clusters: ArrayLike) -> float | None:
    """The share of the values' variance that the clusters explain (adjusted R²): about 0 by chance."""
    numbers = np.asarray(values, np.float64)
    _, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if len(sizes) == len(own) or np.ptp(numbers) == 0:
        return None
    residuals = numbers - (np.bincount(own, numbers) / sizes)[own]
    return float(1 - residuals @ residuals / (len(own) - len(sizes)) / numbers.var(ddof=1))
