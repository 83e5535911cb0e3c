"""A clustering's silhouette, and the controls for what a silhouette cannot show."""

from collections.abc import Callable
from statistics import fmean

import numpy as np
import polars as pl

from citebench.metrics import Metric, adjusted_rand, explained_share, silhouette

FEATURES = pl.col("^feature_.*$")


def _silhouette(table: pl.DataFrame) -> float | None:
    features = table.select(FEATURES)
    return silhouette(features, table["prediction"].to_numpy()) if features.width else None


def _shuffled_silhouette(table: pl.DataFrame) -> float | None:
    widths = table["shuffled_silhouettes"].to_numpy()
    return None if np.isnan(widths).all() else float(np.nanmean(widths))


def _agreement(table: pl.DataFrame, column: str) -> float:
    """The mean ARI of the clusters with each control's, over the papers that the control had."""
    clusters, controls = table["prediction"].to_numpy(), table[column].to_numpy().T
    return fmean(
        adjusted_rand(clusters[~np.isnan(control)], control[~np.isnan(control)])
        for control in controls
    )


def _has_controls(table: pl.DataFrame) -> bool:
    return "resampled_clusters" in table.columns


def _describing(
    name: str,
    label: str,
    compute: Callable[[pl.DataFrame], float | None],
    applies: Callable[[pl.DataFrame], bool] | None = None,
) -> Metric:
    """Each model is scored in a space of its own, so no value is better than another."""
    return Metric(name, label, lower_is_better=None, compute=compute, applies=applies)


METRICS = (
    _describing("clusters", "k", lambda table: table["prediction"].n_unique()),
    _describing("silhouette", "Silhouette", _silhouette),
    _describing("shuffled_silhouette", "Silhouette, shuffled", _shuffled_silhouette, _has_controls),
    _describing(
        "shuffled_ari",
        "ARI with shuffled",
        lambda table: _agreement(table, "shuffled_clusters"),
        _has_controls,
    ),
    _describing(
        "stability",
        "Stability",
        lambda table: _agreement(table, "resampled_clusters"),
        _has_controls,
    ),
    _describing(
        "length_r2",
        "R² of length",
        lambda table: explained_share(table["length"].log(), table["prediction"]),
    ),
    _describing(
        "planted_ari",
        "ARI with planted",
        lambda table: adjusted_rand(table["truth"], table["prediction"]),
        lambda table: not table["truth"].has_nulls(),
    ),
)
