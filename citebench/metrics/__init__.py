"""Each metric once, as a function of arrays. None means that it is undefined for the input.

`truth` and `prediction` have one shape, with a value for each target. A single number may stand
for all predictions, and any other difference in shape is an error.
"""

from citebench.metrics.clustering import adjusted_rand, explained_share, silhouette, silhouettes
from citebench.metrics.errors import (
    absolute_log_errors,
    coverage,
    log_counts,
    log_r2,
    male,
    pinball,
    rmsle,
)
from citebench.metrics.metric import Metric, measure
from citebench.metrics.ranking import average_precision, mean_over_groups, ndcg, spearman

__all__ = [
    "Metric",
    "absolute_log_errors",
    "adjusted_rand",
    "average_precision",
    "coverage",
    "explained_share",
    "log_counts",
    "log_r2",
    "male",
    "mean_over_groups",
    "measure",
    "ndcg",
    "pinball",
    "rmsle",
    "silhouette",
    "silhouettes",
    "spearman",
]
