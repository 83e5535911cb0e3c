"""From papers' ids to their rows."""

import numpy as np
import polars as pl

from citebench.data.corpus.corpus import Ints

UNKNOWN = -1


def rows_of(ids: pl.Series, among: pl.Series) -> Ints:
    """The row of each of the `ids` in `among`, which has no repeats, or -1 where it is not there.

    Returns an array of shape (len(ids),).
    """
    rows = np.arange(len(among), dtype=np.int32)
    found = ids.replace_strict(among, rows, default=UNKNOWN, return_dtype=pl.Int32)
    return found.to_numpy(writable=True)
