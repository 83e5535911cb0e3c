"""A board: comparable results, with the seeds of each model gathered into a row."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from citebench._support.files import digest
from citebench.metrics import Metric
from citebench.metrics.bootstrap import Resampled
from citebench.metrics.inference import Estimate
from citebench.metrics.metric import signed_loss
from citebench.reports.boards.labels import scored_year, setup
from citebench.reports.boards.pairs import Pairs
from citebench.reports.boards.resampling import resampled
from citebench.reports.boards.rows import Row, group, rows_of
from citebench.reports.boards.scoring import installed_task, rescored, tables_of
from citebench.runs import Result

# Rounded predictions still differ in their third decimal, which orders them.
_LEAST_RANGE_OF_COUNTS = 0.01


class Board:
    """Some comparable `results`, scored from their predictions.

    It is ordered by the task's ranking metric on all targets, unless it is given another `metric`
    or the name of a slice as its `part`.

    Attributes
    ----------
    task
        The class of their task.
    metric, part
        What the board is ordered by, or None, and on which slice.
    rows
        The rows, best first.
    first
        One result, which stands for what they all share.
    resampled
        The metric with its noise, for each row that has enough papers.
    exhibits
        For each row, what the task shows of its first seed.
    constant
        The rows whose first seed predicts the same count for every paper.
    """

    def __init__(
        self, results: Sequence[Result], metric: Metric | None = None, part: str = "total"
    ) -> None:
        self.task = installed_task(results[0])
        self.metric = metric or self.task.ranking_metric()
        self.part = part
        # Each file is read once, and the tables of only one board are in memory at a time.
        tables = tables_of(results)
        scored = rescored(self.task, [run.holding(tables[run.predictions]) for run in results])
        self.first = scored[0]
        self._losses = {row: self._signed(self.value(row)) for row in rows_of(scored)}
        self.rows = sorted(self._losses, key=self.loss)
        self.resampled = self._resample(tables)
        self.exhibits = {
            row: self.task.exhibits(tables[row.first.predictions]) for row in self.rows
        }
        self.constant = [
            row for row in self.rows if self._is_constant(tables[row.first.predictions])
        ]

    @property
    def title(self) -> str:
        """The task and the data, and the protocol unless it is the strict one."""
        return self._titled(None)

    @property
    def dated_title(self) -> str:
        """The title with the test year, if there is one."""
        return self._titled(scored_year(self.first))

    @property
    def leaks(self) -> bool:
        """Whether it follows the published protocol, which lets a model see later years."""
        return self.first.protocol == "published"

    @property
    def key(self) -> str:
        """A hash that no other board has."""
        return digest(board_of(self.first))

    @property
    def size(self) -> int:
        """How many predictions each run has."""
        return int(self.first["total"]["n"] or 0)

    @cached_property
    def pairs(self) -> Pairs[Row]:
        """The tests among all rows."""
        return Pairs(self.rows, self.difference)

    def label(self, metric: str) -> str:
        """How the task writes the `metric` of that name."""
        return next((each.label for each in self.task.metrics if each.name == metric), metric)

    def value(self, row: Row, metric: Metric | None = None) -> float | None:
        """The board's metric of a `row`, or another `metric`, if every seed has it."""
        metric = metric or self.metric
        if metric is None or len(row.values(metric.name, self.part)) < len(row.runs):
            return None
        return row.mean(metric.name, self.part)

    def loss(self, row: Row) -> float:
        """The metric of a `row`, signed so that lower is better; infinite if there is no order."""
        return self._losses[row]

    def interval(self, row: Row) -> tuple[float, float] | None:
        """The 95% interval of the metric of a `row`, if it was resampled."""
        return self.resampled[row].estimate().interval() if row in self.resampled else None

    def difference(self, first: Row, second: Row) -> Estimate | None:
        """The metric of the `first` row minus that of the `second`, if both were resampled."""
        if first in self.resampled and second in self.resampled:
            return (self.resampled[first] - self.resampled[second]).estimate()
        return None

    def part_of(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of a `table` in the board's slice; none if the task only derives its scores."""
        if self.part == "total":
            return table
        return self.task.slices(table).get(self.part, table.clear())

    def _signed(self, value: float | None) -> float:
        if value is None or not self.metric or self.metric.lower_is_better is None:
            return math.inf
        return signed_loss(value, self.metric.lower_is_better)

    def _titled(self, year: int | None) -> str:
        title = f"{self.first.task} on {self.first.data} {year or ''}".strip()
        return f"{title}, published protocol" if self.leaks else title

    def _is_constant(self, table: pl.DataFrame) -> bool:
        counts = self.task.predicted_counts(table)
        if counts is None or len(counts) < 2:
            return False
        return bool(np.ptp(counts["prediction"].to_numpy()) < _LEAST_RANGE_OF_COUNTS)

    def _resample(self, tables: dict[str | None, pl.DataFrame]) -> dict[Row, Resampled]:
        rows = [row for row in self.rows if self.value(row) is not None]
        if self.metric is None or not rows:
            return {}
        parts = [[self.part_of(tables[run.predictions]) for run in row.runs] for row in rows]
        scores = zip(rows, resampled(self.metric, parts), strict=True)
        return {row: score for row, score in scores if score}


def board_of(result: Result) -> str:
    """Equal for a `result` and another exactly when they are comparable, and share a board."""
    return f"{result.task}\n{result.data}\n{setup(result)}\n{result.comparison_key}"


def boards_of(results: Iterable[Result]) -> list[Board]:
    """The boards that the `results` make."""
    return [Board(comparable) for comparable in group(results, board_of).values()]
