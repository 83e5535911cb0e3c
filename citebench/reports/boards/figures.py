"""The figures of a board, and what its task shows beside the scores."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count, takewhile

import polars as pl

from citebench._support.files import digest
from citebench.reports.boards.board import Board
from citebench.reports.boards.rows import Row
from citebench.reports.figures import GREY, Axis, Chart, Dot, Line, predicted_against_true
from citebench.reports.pages.html import Block, Figure, Heading
from citebench.reports.pages.tables import Table

_MOST_LINES = 16
_MOST_EXHIBIT_ROWS = 100
# The log scale has no place for a time of 0.
_LEAST_SECONDS = 0.1


def score_by_series(board: Board) -> list[Figure]:
    """The ranking metric of the best rows of a `board` along its task's series, if it has one."""
    metric, series = board.metric, board.task.series
    places = list(takewhile(lambda place: f"{series}_{place}" in board.first.metrics, count(1)))
    if not (metric and series and places):
        return []
    lines = [
        Line(places, [row.mean(metric.name, f"{series}_{place}") for place in places], row.name)
        for row in board.rows[:_MOST_LINES]
    ]
    chart = Chart(Axis(series.capitalize(), "whole"), Axis(metric.label, from_zero=True), lines)
    return [Figure(f"{metric.label} by {series}", chart, _file(board, "series"))]


def accuracy_against_time(board: Board) -> list[Figure]:
    """A dot for each row of a ranked `board`."""
    if board.metric is None:
        return []
    dots = []
    for rank, row in enumerate(board.rows, 1):
        if (score := row.mean(board.metric.name)) is not None:
            colour = GREY if row.first.model_kind == "baseline" else 0
            dots.append(Dot(max(row.seconds, _LEAST_SECONDS), score, rank, row.name, colour))
    if not dots:
        return []
    chart = Chart(Axis("Seconds to fit and predict", "log"), Axis(board.metric.label), dots=dots)
    caption = "Accuracy against time. The numbers are ranks, and baselines are grey."
    return [Figure(caption, chart, _file(board, "time"))]


def calibration(board: Board, row: Row, caption: str) -> list[Figure]:
    """Predicted against true under a `caption`, for the first seed of a `row` of a `board`.

    There is none unless the task predicts counts.
    """
    counts = board.task.predicted_counts(row.first.table())
    if counts is None:
        return []
    chart = predicted_against_true(counts["prediction"], counts["truth"])
    return [Figure(caption, chart, _file(board, "calibration", row.key))]


def exhibits(board: Board) -> list[Block]:
    """The task's own figures and tables for the first seed of each row of a `board`."""
    blocks: list[Block] = []
    tables: dict[str, dict[str, pl.DataFrame]] = defaultdict(dict)
    for row in board.rows:
        for title, exhibit in board.exhibits[row].items():
            if isinstance(exhibit, pl.DataFrame):
                tables[title][row.name] = exhibit.head(_MOST_EXHIBIT_ROWS)
            else:
                caption = f"{title}: {row.name}, seed {row.first.seed}"
                blocks.append(Figure(caption, exhibit, _file(board, title, row.key)))
    for title, by_row in tables.items():
        blocks += _side_by_side(title, by_row)
    return blocks


def _side_by_side(title: str, by_row: Mapping[str, pl.DataFrame]) -> list[Block]:
    """Tables that begin with the same column become one, which has each shared column once."""
    first, *others = by_row.values()
    shared = [
        column
        for column in first.columns
        if all(column in other and other[column].equals(first[column]) for other in others)
    ]
    if first.columns[:1] != shared[:1]:
        return [
            block
            for name, table in by_row.items()
            for block in (Heading(f"{title}: {name}"), Table.of(table))
        ]
    own = [
        column.alias(f"{column.name}: {name}")
        for name, table in by_row.items()
        for column in table.drop(shared)
    ]
    return [Heading(title), Table.of(first.select(shared).with_columns(own))]


def _file(board: Board, *subject: str) -> str:
    """A name that stays the same when the figure's data changes."""
    return f"figure-{digest([board.key, *subject])}.svg"
