"""The figure of a comparison, with a panel for each window."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from citebench.errors import CitebenchError
from citebench.reports.boards.board import Board
from citebench.reports.boards.comparison.columns import Column, Comparison
from citebench.reports.boards.labels import scored_year
from citebench.reports.boards.resampling import resampled
from citebench.reports.boards.scoring import SO_FAR, tables_of
from citebench.reports.figures import Axis, Band, Chart, Line, Panels
from citebench.tasks.citations.base import CitationTask

# The least value of each bin. More labels than these would not fit under a small panel.
_AGES = (0, 1, 2, 3, 5, 10)
_CITATIONS = (0, 1, 2, 5, 20, 100)
_CURVE_TITLES = {"train_loss": "Training loss", "valid_error": "Validation error"}
# Gives what the papers of a board's table are binned by, or None if they lack it.
AmountOf = Callable[[Board, pl.DataFrame], pl.Expr | None]


def by_age(comparison: Comparison) -> Panels:
    """The metric of the `comparison` for papers of each age, with its 95% interval."""
    lack = "none of these tasks has papers of different ages. `impact` and `sequence` do"
    return _binned(comparison, _age, _AGES, "Age (years)", lack)


def by_citations_so_far(comparison: Comparison) -> Panels:
    """The metric of the `comparison` by how often papers were cited, with its 95% interval."""
    lack = (
        "these predictions have no column `so_far`. Those of `impact` and `sequence` have it, "
        "unless release 0.1.0 stored them"
    )
    return _binned(comparison, _so_far, _CITATIONS, "Citations so far", lack)


def training_curves(comparison: Comparison) -> Panels:
    """What the first seed of each row of the `comparison` tracked while it trained."""
    rows = [row for column in comparison.columns for row in column.rows.values()]
    panels = [
        (column.header, chart)
        for curve in sorted({curve for row in rows for curve in row.first.curves})
        for column in comparison.columns
        if (chart := _curve_chart(comparison.names, column, curve)).lines
    ]
    if not panels:
        raise CitebenchError(
            "There is no figure to draw: none of these rows stored a training curve. "
            "Networks do, unless release 0.1.0 ran them."
        )
    return Panels(panels)


FIGURES = {"age": by_age, "so-far": by_citations_so_far, "curves": training_curves}


def _curve_chart(names: Sequence[str], column: Column, curve: str) -> Chart:
    lines = []
    for colour, name in enumerate(names):
        if name in column.rows and (points := column.rows[name].first.curves.get(curve)):
            steps, values = zip(*points, strict=True)
            lines.append(Line(steps, values, name, colour=colour))
    across = Axis("Step", "whole", from_zero=True)
    return Chart(across, Axis(_CURVE_TITLES.get(curve, curve)), lines)


def _binned(
    comparison: Comparison, amount_of: AmountOf, starts: Sequence[int], title: str, lack: str
) -> Panels:
    chart_of = partial(_chart, comparison.names, amount_of, starts, title)
    panels = [(each.header, chart) for each in comparison.columns if (chart := chart_of(each))]
    if not panels:
        raise CitebenchError(f"There is no figure to draw: {lack}.")
    return Panels(panels)


def _chart(
    names: Sequence[str], amount_of: AmountOf, starts: Sequence[int], title: str, column: Column
) -> Chart | None:
    board = column.board
    rows = {name: row for name, row in column.rows.items() if board.value(row) is not None}
    if not rows:
        return None
    stored = tables_of([run for row in rows.values() for run in row.runs])
    tables = [[board.part_of(stored[run.predictions]) for run in row.runs] for row in rows.values()]
    if (amount := amount_of(board, tables[0][0])) is None:
        return None
    used, points = [], []
    for start, end in pairwise([*starts, math.inf]):
        is_in_bin = amount.is_between(start, end, closed="left")
        parts = [[table.filter(is_in_bin) for table in own] for own in tables]
        if parts[0][0].height:
            used.append(_label(start, end))
            points.append(_points(column, parts))
    if not used:
        return None

    lines = []
    places = list(range(len(used)))
    for name, own in zip(rows, np.array(points).transpose(1, 2, 0), strict=True):
        values, low, high = own.tolist()
        lines.append(Line(places, values, name, colour=names.index(name), band=Band(low, high)))
    in_order = sorted(lines, key=lambda line: names.index(line.name))
    return Chart(Axis(title, labels=used), Axis(column.metric.label), in_order)


def _points(column: Column, tables: list[list[pl.DataFrame]]) -> list[tuple[float, float, float]]:
    """For each row's `tables`, the metric and the ends of its interval. NaN leaves a gap."""
    points = []
    for own, score in zip(tables, resampled(column.metric, tables), strict=True):
        if score:
            points.append((score.value, *score.estimate().interval()))
        else:
            values = np.array([column.metric.of(table) for table in own], np.float64)
            points.append((float(values.mean()), np.nan, np.nan))
    return points


def _label(start: float, end: float) -> str:
    if end == math.inf:
        return f"{start}+"
    return str(start) if end == start + 1 else f"{start}\N{EN DASH}{end - 1}"


def _age(board: Board, table: pl.DataFrame) -> pl.Expr | None:
    year = scored_year(board.first)
    has_ages = issubclass(board.task, CitationTask) and not board.task.targets_are_new
    return year - pl.col("year") if has_ages and year and "year" in table else None


def _so_far(board: Board, table: pl.DataFrame) -> pl.Expr | None:
    return pl.col(SO_FAR) if SO_FAR in table else None
