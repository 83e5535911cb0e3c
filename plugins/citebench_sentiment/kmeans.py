"""k-means with all restarts as one array.

A few dozen papers need hundreds of restarts to settle, for each k and each control. One at a time,
as in scikit-learn, they take a minute.
"""

import numpy as np

from citebench import Floats, Ints

_MOST_ROUNDS = 100
# Centres that move by less than this have settled.
_TOLERANCE = 1e-3


def kmeans(points: Floats, clusters: int, restarts: int, rng: np.random.Generator) -> Ints:
    """Split `points`, (points, features), of which at least as many are distinct, into `clusters`.

    Returns the labels of the best of a number of `restarts`, drawn with `rng`. Shape: (points,).
    """
    centres = _first_centres(points, clusters, restarts, rng)
    for _ in range(_MOST_ROUNDS):
        distances = _distances(points, centres)
        labels = distances.argmin(axis=1)
        members = (labels[:, None] == np.arange(clusters)[:, None]).astype(np.float64)
        sizes = members.sum(axis=2, keepdims=True)
        moved = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
        if np.abs(moved - centres).max() < _TOLERANCE:
            break
        centres = moved
    inertias = distances.min(axis=1).sum(axis=1)
    return labels[inertias.argmin()]


def _first_centres(
    points: Floats, clusters: int, restarts: int, rng: np.random.Generator
) -> Floats:
    """By k-means++, as restarts x centres x features."""
    centres = points[rng.integers(len(points), size=(restarts, 1))]
    nearest = np.full((restarts, len(points)), np.inf)
    while centres.shape[1] < clusters:
        nearest = np.minimum(nearest, _distances(points, centres[:, -1:])[:, 0])
        cumulative = nearest.cumsum(axis=1)
        drawn = (cumulative < rng.random((restarts, 1)) * cumulative[:, -1:]).sum(axis=1)
        centres = np.concatenate([centres, points[drawn, None]], axis=1)
    return centres


def _distances(points: Floats, centres: Floats) -> Floats:
    """Squared, as restarts x centres x points."""
    centre_squares = (centres**2).sum(axis=2, keepdims=True)
    return (centre_squares - 2 * centres @ points.T + (points**2).sum(axis=1)).clip(0)
