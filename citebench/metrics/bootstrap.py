"""Intervals and paired tests, from resampling papers and seeds."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 5000
Numbers = NDArray[np.float64]
_AT_ONCE = 500
_SIZES_REMEMBERED = 8
_ENDS_OF_95_PERCENT = (0.025, 0.975)
# Rounding lets equal models tie, whatever the order of their sums.
_DECIMALS = 10


def resampled_means(sums: Sequence[Numbers], sizes: Numbers) -> Numbers:
    """Each model's mean under each resampling, as models x `RESAMPLES`.

    All models get the same draws of units, such as papers, and each its own draws of seeds.

    Parameters
    ----------
    sums
        For each model, the sum of the values in each unit, as seeds x units.
    sizes
        How many values each unit has: one row for all runs, or runs x units in the order of
        `sums`. A draw without any value gives NaN.
    """
    draws, random = _unit_draws(sizes.shape[-1])
    random = deepcopy(random)
    all_sums = np.concatenate(sums)
    batches = []
    for drawn in draws:
        times = drawn.astype(np.float64)
        with np.errstate(invalid="ignore"):
            batches.append(all_sums @ times / (sizes @ times))

    ends = np.cumsum([len(seeds) for seeds in sums])
    means = []
    for runs in np.split(np.hstack(batches), ends[:-1]):
        seeds = random.randint(len(runs), size=runs.shape, dtype=np.int32)
        means.append(np.take_along_axis(runs, seeds, axis=0).mean(axis=0))
    return np.array(means)


def interval(resampled: Numbers) -> tuple[float, float]:
    """The ends of the middle 95% of the `resampled` values."""
    low, high = np.quantile(resampled, _ENDS_OF_95_PERCENT)
    return float(low), float(high)


def p_value(first: Numbers, second: Numbers) -> float:
    """The two-sided p-value of the `first` and `second` models' means under the same resamplings.

    It is twice the share of their differences that lie on the rarer side of 0.
    """
    difference = (first - second).round(_DECIMALS)
    rarer = min((difference <= 0).sum(), (difference >= 0).sum())
    return min(1.0, float(2 * (rarer + 1) / (len(difference) + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    """The `p_values` in their own order, with Holm's correction for being many."""
    order = np.argsort(p_values, kind="stable")
    multiplied = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.maximum.accumulate(multiplied).clip(max=1)
    return corrected[np.argsort(order)].tolist()


@lru_cache(_SIZES_REMEMBERED)
def _unit_draws(units: int) -> tuple[list[NDArray[np.uint8]], np.random.RandomState]:
    """All batches of draws, which boards of one size share, and the generator after them."""
    # The legacy generator is the one whose stream numpy promises never to change.
    random = np.random.RandomState(0)
    return [_times_drawn(random, units) for _ in range(RESAMPLES // _AT_ONCE)], random


def _times_drawn(random: np.random.RandomState, units: int) -> NDArray[np.uint8]:
    """How often each unit is drawn in each resampling of a batch, as units x batch."""
    drawn = random.randint(units, size=(_AT_ONCE, units), dtype=np.int32)
    # A unit is drawn once on average, so a byte holds its count.
    return np.array([np.bincount(row, minlength=units) for row in drawn], np.uint8).T
