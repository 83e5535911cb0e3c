"""Each metric once, as a function of arrays. None means that it is undefined for the input."""

from citebench.metrics.clustering import silhouette
from citebench.metrics.errors import log_counts, log_r2, male, rmsle
from citebench.metrics.ranking import average_precision, mean_over_groups, ndcg, spearman

__all__ = [
    "average_precision",
    "log_counts",
    "log_r2",
    "male",
    "mean_over_groups",
    "ndcg",
    "rmsle",
    "silhouette",
    "spearman",
]
