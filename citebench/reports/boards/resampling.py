"""Resamples the papers of stored predictions, for any metric."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citebench.metrics import Metric, bootstrap
from citebench.metrics.bootstrap import BLOCKS, Numbers, Resampled
from citebench.tasks.sampling import lottery

# A metric that is no mean is worked out once for each of so many blocks.
_JACKKNIFE_BLOCKS = 100


def resampled(metric: Metric, rows: Sequence[Sequence[pl.DataFrame]]) -> list[Resampled | None]:
    """The `metric` of each of the `rows`, which have a table for each seed.

    It is None for a row with too few papers, or on which the metric is undefined.
    """
    blocks = _Blocks()
    totals_of = _jackknifed if metric.compute else _summed
    totals = np.array([totals_of(metric, table, blocks) for tables in rows for table in tables])
    runs = iter(bootstrap.resampled_means(totals[:, 0], totals[:, 1]))
    return [_over_seeds([next(runs) for _ in tables]) for tables in rows]


class _Blocks:
    """Places papers in blocks by their id alone. A paper's steps or slots stay together."""

    def __init__(self) -> None:
        self._ids = pl.Series("id", [], pl.String)
        self._blocks = np.zeros(0, np.intp)

    def of(self, ids: pl.Series) -> NDArray[np.intp]:
        # Runs nearly always have the same papers in the same order, and then share the hashing.
        if not ids.equals(self._ids):
            self._ids = ids
            self._blocks = (lottery(ids, "bootstrap") * BLOCKS).astype(np.intp)
        return self._blocks


def _summed(metric: Metric, table: pl.DataFrame, blocks: _Blocks) -> Numbers:
    """The sum and the number of a mean's values in each block, as 2 x `BLOCKS`."""
    values = metric.values(table)
    block = blocks.of(values["id"])
    sums = np.bincount(block, values["value"].to_numpy(), BLOCKS)
    return np.array([sums, np.bincount(block, minlength=BLOCKS)])


def _jackknifed(metric: Metric, table: pl.DataFrame, blocks: _Blocks) -> Numbers:
    """The same for a metric that is no mean, with one pseudo-value for each block.

    Their mean is the metric, and the variance of that mean is the jackknife's.
    """
    totals = np.zeros((2, _JACKKNIFE_BLOCKS))
    block = blocks.of(table["id"]) % _JACKKNIFE_BLOCKS
    used = np.unique(block)
    if len(used) < 2 or (value := metric.of(table)) is None:
        return totals
    without = np.array([metric.of(table.filter(block != number)) for number in used], np.float64)
    if np.isfinite(without).all():
        totals[0, used] = value + (len(used) - 1) * (without.mean() - without)
        totals[1, used] = 1
    return totals


def _over_seeds(runs: list[Resampled | None]) -> Resampled | None:
    known = [run for run in runs if run and np.isfinite(run.value)]
    return bootstrap.mean_over_seeds(known) if len(known) == len(runs) else None
