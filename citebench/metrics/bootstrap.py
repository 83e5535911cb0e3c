"""Intervals and paired tests, from resampling papers and seeds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 5000
Numbers = NDArray[np.float64]
_AT_ONCE = 500


def resampled_means(sums: Sequence[Numbers], sizes: Numbers) -> Numbers:
    """Models x resamples. `sums` has seeds x units for each model, and `sizes` counts the values behind each unit.

    All models get the same draws of units, and each its own draws of seeds.
    """
    # The legacy generator is the one whose stream numpy promises never to change.
    random, units, stacked = np.random.RandomState(0), len(sizes), np.concatenate(sums)
    by_run = []
    for _ in range(RESAMPLES // _AT_ONCE):
        drawn = (
            random.randint(units, size=(_AT_ONCE, units), dtype=np.int32)
            + units * np.arange(_AT_ONCE)[:, None]
        )
        times = (
            np.bincount(drawn.ravel(), minlength=drawn.size)
            .reshape(drawn.shape)
            .T.astype(np.float64)
        )
        by_run.append(stacked @ times / (sizes @ times))
    means = []
    for runs in np.split(np.hstack(by_run), np.cumsum([len(seeds) for seeds in sums])[:-1]):
        seeds = random.randint(len(runs), size=runs.shape, dtype=np.int32)
        means.append(np.take_along_axis(runs, seeds, axis=0).mean(axis=0))
    return np.array(means)


def interval(resampled: Numbers) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(low), float(high)


def p_value(first: Numbers, second: Numbers) -> float:
    """Two-sided: how often the resampled difference lies on the rarer side of 0."""
    difference = (first - second).round(
        10
    )  # so that equal models tie, whatever the order of their sums
    rarer = min((difference <= 0).sum(), (difference >= 0).sum())
    return min(1.0, float(2 * (rarer + 1) / (len(difference) + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, corrected for being many."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    ).clip(max=1)
    return corrected[np.argsort(order)].tolist()
