"""k-means with all restarts as one array.

A few dozen papers need hundreds of restarts to settle, for each k and each control. One at a time, as in
scikit-learn, they take a minute.
"""

import numpy as np

from citebench import Floats, Ints

_MOST_ROUNDS = 100


def kmeans(points: Floats, clusters: int, restarts: int, rng: np.random.Generator) -> Ints:
    """The labels of the restart with the least inertia. There must be at least `clusters` distinct points."""
    centres = points[rng.integers(len(points), size=(restarts, 1))]
    nearest = np.full((restarts, len(points)), np.inf)
    while centres.shape[1] < clusters:  # k-means++
        nearest = np.minimum(nearest, _distances(points, centres[:, -1:])[:, 0])
        ladder = nearest.cumsum(axis=1)
        drawn = (ladder < rng.random((restarts, 1)) * ladder[:, -1:]).sum(axis=1)
        centres = np.concatenate([centres, points[drawn, None]], axis=1)
    for _ in range(_MOST_ROUNDS):
        distances = _distances(points, centres)
        labels = distances.argmin(axis=1)
        members = (labels[:, None] == np.arange(clusters)[:, None]).astype(np.float64)
        sizes = members.sum(axis=2, keepdims=True)
        before, centres = (
            centres,
            np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres),
        )
        if np.abs(centres - before).max() < 1e-3:
            break
    return labels[distances.min(axis=1).sum(axis=1).argmin()]


def _distances(points: Floats, centres: Floats) -> Floats:
    """Squared, as restarts x centres x points."""
    return (
        (centres**2).sum(axis=2, keepdims=True) - 2 * centres @ points.T + (points**2).sum(axis=1)
    ).clip(0)
