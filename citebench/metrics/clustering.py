"""Quality of a clustering."""

import numpy as np
from numpy.typing import ArrayLike


def silhouette(features: ArrayLike, clusters: ArrayLike) -> float | None:
    """Mean Euclidean silhouette. Undefined for one cluster, or one cluster a point."""
    from sklearn.metrics import silhouette_score  # a second to import, which no other metric should pay

    if not 1 < len(np.unique(clusters)) < np.size(clusters):
        return None
    return float(silhouette_score(features, clusters))
