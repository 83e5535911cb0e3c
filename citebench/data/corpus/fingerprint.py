"""A hash of data's content, whatever files it came from.

Stored results are keyed by it, so it must survive growth: a column that a table gains counts only
where it holds something.
"""

import hashlib
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

import polars as pl
from numpy.typing import NDArray

_LENGTH = 16
_ROWS_AT_ONCE = 50_000


def fingerprint(tables: Iterable[pl.DataFrame], whole_numbers: Iterable[NDArray[Any]] = ()) -> str:
    """A short hash of the `tables`, and of the arrays of `whole_numbers`."""
    content = hashlib.sha256()
    for table in tables:
        for part in table.iter_slices(_ROWS_AT_ONCE):
            text = BytesIO()
            part.write_ndjson(text)
            content.update(text.getbuffer())
    for numbers in whole_numbers:
        content.update(numbers.astype("<i4").tobytes())
    return content.hexdigest()[:_LENGTH]


def telling_columns(table: pl.DataFrame, original: Sequence[str]) -> pl.DataFrame:
    """The `original` columns of a `table`, and the added ones that hold something."""
    return table.select(*original, *added_columns(table, original).columns)


def added_columns(table: pl.DataFrame, original: Sequence[str]) -> pl.DataFrame:
    """The columns of a `table` that are not `original` and hold something, sorted by name."""
    added = sorted(set(table.columns) - set(original))
    return table.select([name for name in added if _is_filled(table[name])])


def _is_filled(column: pl.Series) -> bool:
    if isinstance(column.dtype, pl.List):
        return bool(column.list.len().sum())
    return column.null_count() < len(column)
