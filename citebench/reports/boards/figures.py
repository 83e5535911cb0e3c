"""The figures of a board, and what its task shows beside the scores."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import count, takewhile

import polars as pl

from citebench._support.files import digest
from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import score_as_text
from citebench.reports.boards.rows import Row
from citebench.reports.figures import Axis, Chart, Line, predicted_against_true
from citebench.reports.pages.blocks import Block, Figure, Heading
from citebench.reports.pages.dot_plot import Dot, DotPlot
from citebench.reports.pages.tables import Cell, Table

# As many as there are colours.
_MOST_LINES = 8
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
    # The best rows lie close together, and an axis from 0 would merge their lines.
    chart = Chart(Axis(series.capitalize(), "whole"), Axis(metric.label), lines)
    rows = f", for the best {_MOST_LINES} rows" if len(board.rows) > _MOST_LINES else ""
    return [Figure(f"{metric.label} by {series}{rows}", chart, _file(board, "series"))]


def accuracy_against_time(board: Board) -> list[DotPlot]:
    """The time of each row of a ranked `board`, from the best row down."""
    dots, quickest = [], math.inf
    for rank, row in enumerate(board.rows, 1):
        if (score := board.value(row)) is not None:
            name = Cell(f"{rank}. {row.marked_name}: {score_as_text(score)}")
            seconds = max(row.seconds, _LEAST_SECONDS)
            dots.append(Dot(name, seconds, f"{row.seconds:,.1f}", filled=seconds < quickest))
            quickest = min(quickest, seconds)
    caption = (
        "Accuracy against the time to fit and predict. The best score is at the top, and the "
        "quickest row is furthest left. A solid dot is quicker than every better row."
    )
    return [DotPlot(caption, "Seconds", dots)] if dots else []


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
