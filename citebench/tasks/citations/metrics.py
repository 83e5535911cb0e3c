"""The metrics of predicted citation counts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl
from numpy.typing import ArrayLike

from citebench import metrics
from citebench.metrics import Metric
from citebench.tasks.predictions import has_intervals

_QUANTILE_COLUMNS = {0.1: "lower", 0.5: "prediction", 0.9: "upper"}


def _within_cohorts(
    ranking: Callable[[ArrayLike, ArrayLike], float | None], table: pl.DataFrame
) -> float | None:
    """A ranking metric among the papers of each year, averaged over the years."""
    truth, prediction, year = (table[name].to_numpy() for name in ("truth", "prediction", "year"))
    return metrics.mean_over_groups(ranking, truth, prediction.clip(0), year)


def last_step(table: pl.DataFrame) -> pl.DataFrame:
    """The rows of a `table` of sequences that have its highest `step`."""
    return table.filter(pl.col("step") == pl.col("step").max())


def _pinball(table: pl.DataFrame) -> float | None:
    quantiles = {level: table[column] for level, column in _QUANTILE_COLUMNS.items()}
    return metrics.pinball(table["truth"], quantiles)


def _coverage(table: pl.DataFrame) -> float | None:
    return metrics.coverage(table["truth"], table["lower"], table["upper"])


def _ndcg_at(k: int) -> Metric:
    compute = partial(_within_cohorts, partial(metrics.ndcg, k=k))
    return Metric(f"ndcg_at_{k}", f"NDCG@{k}", lower_is_better=False, compute=compute)


MALE = Metric(
    "male",
    "MALE",
    lower_is_better=True,
    per_row=lambda table: metrics.absolute_log_errors(table["truth"], table["prediction"]),
)
LOG_R2 = Metric(
    "log_r2",
    "LogR²",
    lower_is_better=False,
    compute=lambda table: metrics.log_r2(table["truth"], table["prediction"]),
)
RMSLE = Metric(
    "rmsle",
    "RMSLE",
    lower_is_better=True,
    compute=lambda table: metrics.rmsle(table["truth"], table["prediction"]),
)
SPEARMAN = Metric(
    "spearman",
    "Spearman",
    lower_is_better=False,
    compute=partial(_within_cohorts, metrics.spearman),
)
SPEARMAN_AT_LAST_STEP = replace(
    SPEARMAN,
    compute=lambda table: _within_cohorts(metrics.spearman, last_step(table)),
)
NDCG_AT_10, NDCG_AT_20 = _ndcg_at(10), _ndcg_at(20)
OF_INTERVALS = (
    Metric("pinball", "Pinball", lower_is_better=True, compute=_pinball, applies=has_intervals),
    Metric("coverage", "Coverage", lower_is_better=None, compute=_coverage, applies=has_intervals),
    # Most papers stay at 0, which any interval covers.
    Metric(
        "coverage_cited",
        "Coverage, forecast 1+",
        lower_is_better=None,
        compute=lambda table: _coverage(table.filter(pl.col("prediction") >= 1)),
        applies=has_intervals,
    ),
)
