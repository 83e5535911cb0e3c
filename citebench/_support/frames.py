"""Tables as users bring them, from polars or pandas."""

import sys
from typing import Any, Protocol

import polars as pl

from citebench.errors import CitebenchError, type_of


class Frame(Protocol):
    """A polars or pandas data frame."""

    @property
    def columns(self) -> Any:
        """Its columns' names."""


def is_frame(value: object) -> bool:
    """Whether `value` is a polars or pandas data frame."""
    pandas = sys.modules.get("pandas")  # slow to import, and loaded wherever one of its frames is
    return isinstance(value, pl.DataFrame) or bool(pandas and isinstance(value, pandas.DataFrame))


def as_frame(table: object, what: str) -> pl.DataFrame:
    """A user's `table` in polars, with a named index as a column. Messages call it `what`."""
    if isinstance(table, pl.DataFrame):
        return table
    if not is_frame(table):
        raise CitebenchError(f"{what} must be a polars or pandas data frame, not {type_of(table)}.")
    frame: Any = table
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    try:
        return pl.from_pandas(frame.reset_index(named) if named else frame)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise CitebenchError(
            f"{what} cannot be read. Give each column one type: {error}"
        ) from error
