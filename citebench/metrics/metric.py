"""What the core knows of a metric: its name, label, direction, and how a table gives it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import polars as pl

from citebench.errors import CitebenchError


@dataclass(frozen=True)
class Metric:
    """One measure of a task's predictions. Give it `compute`, `per_row` or `per_paper`.

    Each of these functions gets a table with the task's key, `truth` and `prediction`.

    Attributes
    ----------
    name
        Its key in a result, such as `male`.
    label
        How boards write it, such as `MALE`.
    lower_is_better
        Its direction. None, for a figure that only describes the predictions.
    compute
        Gives its value, or None where that is undefined.
    per_row
        For a mean over the rows: gives each row's value, as an array or a polars expression.
        A row whose value is null is left out.
    per_paper
        For a mean over the papers: gives `id` and `value` for each paper that has one. The
        intervals of a mean are far quicker to work out than those of a metric with `compute`.
    perfect
        The value that perfect predictions get. The distance from it is the error that skill is
        made of. By default it is 0 where lower is better, and unknown otherwise.
    applies
        Whether a table has this metric at all. By default, every table has.
    """

    name: str
    label: str
    _: KW_ONLY
    lower_is_better: bool | None
    compute: Callable[[pl.DataFrame], float | None] | None = None
    per_row: Callable[[pl.DataFrame], Any] | None = None
    per_paper: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    applies: Callable[[pl.DataFrame], bool] | None = None
    perfect: float | None = None

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.compute, self.per_row, self.per_paper)) != 1:
            raise CitebenchError(
                f"Give the metric {self.name!r} exactly one of compute, per_row and per_paper."
            )

    def of(self, table: pl.DataFrame) -> float | None:
        """Its value on a `table` of truths and predictions, or None where that is undefined."""
        if self.compute:
            return self.compute(table)
        column = self._row_values(table) if self.per_row else self.values(table)["value"]
        values = (column.drop_nulls() if column.has_nulls() else column).to_numpy()
        return float(values.mean()) if len(values) else None

    def values(self, table: pl.DataFrame) -> pl.DataFrame:
        """Each `value` in a `table` of which the metric is the mean, with its paper's `id`."""
        if self.per_row:
            values = pl.DataFrame([table["id"], self._row_values(table)])
        elif self.per_paper:
            values = self.per_paper(table).select("id", pl.col("value").cast(pl.Float64))
        else:
            raise CitebenchError(f"The metric {self.name!r} is no mean over rows or papers.")
        return values.drop_nulls() if values["value"].has_nulls() else values

    def _row_values(self, table: pl.DataFrame) -> pl.Series:
        assert self.per_row
        values = self.per_row(table)
        if isinstance(values, np.ndarray):  # a query would take longer than most metrics
            return pl.Series("value", values, pl.Float64)
        return table.with_columns(value=values)["value"].cast(pl.Float64)


def signed_loss(score: float | None, lower_is_better: bool | None) -> float:
    """A `score` with the sign that makes lower better, given whether `lower_is_better` for it.

    An undefined score has an infinite loss.
    """
    if score is None:
        return math.inf
    return score if lower_is_better else -score


def place_among(loss: float, losses: Iterable[float]) -> int:
    """The place of a `loss` among some `losses`, from 1. Those that tie share the better one."""
    return 1 + sum(other < loss for other in losses)


def measure(metrics: Iterable[Metric], table: pl.DataFrame) -> dict[str, int | float | None]:
    """The size `n` of a `table`, and the value of each of the `metrics` that applies to it."""
    applying = [metric for metric in metrics if not metric.applies or metric.applies(table)]
    return {"n": table.height} | {metric.name: metric.of(table) for metric in applying}
