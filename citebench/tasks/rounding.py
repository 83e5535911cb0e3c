"""Rounding to whole counts, which is open to every model."""

import numpy as np
import polars as pl

from citebench.data.corpus import Floats

# The most that is added to a rounded count, to order the papers that share it.
_TIE_BREAK = 0.002


def whole_counts(counts: Floats) -> Floats:
    """Predicted `counts` rounded, as absolute error rewards, since every true count is whole.

    Each keeps a trace of its fraction, 0.002 at most, so that the papers keep their order.
    """
    rounded = np.rint(counts)
    return rounded + _TIE_BREAK * (counts - rounded + 1 / 2)


def with_whole_counts(table: pl.DataFrame) -> pl.DataFrame:
    """A `table` whose column `prediction` is rounded by `whole_counts`."""
    return table.with_columns(prediction=whole_counts(table["prediction"].to_numpy()))
