"""A board's table, for people and for programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import interval_as_text, setup
from citebench.reports.boards.rows import Row
from citebench.reports.pages.tables import Cell, Table

ModelLink = Callable[[str], str]


@dataclass(frozen=True)
class _Column:
    metric: str
    part: str = "total"


def board_table(board: Board, link: ModelLink | None = None) -> Table:
    """The table of a `board`. `link` gives the page of a model."""
    columns = _columns(board)
    if board.metric:
        columns = [column for column in columns if column != _Column(board.metric.name)]
    rows = []
    for rank, row in enumerate(board.rows, 1):
        model = Cell(row.marked_name, link(row.first.model) if link else None)
        cells: list[tuple[str, str | Cell]] = [("Model", model)]
        if board.metric:
            cells = [("#", str(rank)), *cells, (board.metric.label, row.score(board.metric.name))]
        if board.resampled:
            cells.append(("95% interval", interval_as_text(board.interval(row))))
            cells.append(("Differs from #1?", board.pairs.verdict(row, board.rows[0])))
        cells += [(_heading(board, column), _mean_as_text(row, column)) for column in columns]
        cells.append(("Kind", row.first.model_kind))
        cells.append(("Seeds", str(len(row.runs))))
        cells.append(("Seconds", f"{row.seconds:,.1f}"))
        if board.first.years:
            cells.append(("Cuts", str(row.first.training_cuts)))
        rows.append(cells)
    return table_of(rows)


def table_of(rows: Sequence[Sequence[tuple[str, str | Cell]]]) -> Table:
    """A table of some `rows`, in which each cell comes with its heading."""
    return Table([heading for heading, _ in rows[0]], [[cell for _, cell in row] for row in rows])


def numbers(board: Board) -> pl.DataFrame:
    """The table of a `board` for a program to read, with a column for each number."""
    columns = _columns(board)
    rows = []
    for rank, row in enumerate(board.rows, 1):
        low, high = board.interval(row) or (None, None)
        before = {
            "setup": setup(board.first),
            "rank": rank if board.metric else None,
            "model": row.name,
            "kind": row.first.model_kind,
        }
        after = {
            "spread": row.spread(board.metric.name) if board.metric else None,
            "low": low,
            "high": high,
            "p_against_leader": board.pairs.p_value(row, board.rows[0]),
            "seeds": len(row.runs),
            "cuts": row.first.training_cuts,
            "seconds": row.seconds,
            "trials": row.first.trials,
            "whole_counts": row.first.whole_counts,
            "reduced_budget": row.first.reduced_budget,
            "pretrained": row.first.pretrained,
        }
        means = {}
        for column in columns:
            name = column.metric if column.part == "total" else f"{column.metric}_{column.part}"
            is_taken = name in before or name in after
            means[f"{name}_total" if is_taken else name] = row.mean(column.metric, column.part)
        rows.append(before | means | after)
    return pl.DataFrame(rows, infer_schema_length=None)


def _columns(board: Board) -> list[_Column]:
    """Every metric of the total that any row has, then the ranking metric of every slice.

    A whole number that the task does not declare as a metric is a size, such as `n`.
    """
    declared = {metric.name for metric in board.task.metrics}
    scores = [row.first.metrics for row in board.rows]
    columns = [
        _Column(name)
        for parts in scores
        for name, value in parts["total"].items()
        if name in declared or not isinstance(value, int)
    ]
    if board.metric:
        name = board.metric.name
        columns += [
            _Column(name, part) for parts in scores for part in parts if name in parts[part]
        ]
    return list(dict.fromkeys(columns))


def _heading(board: Board, column: _Column) -> str:
    label = board.label(column.metric)
    return label if column.part == "total" else f"{label} {column.part}"


def _mean_as_text(row: Row, column: _Column) -> str:
    if (mean := row.mean(column.metric, column.part)) is None:
        return ""
    if all(isinstance(value, int) for value in row.values(column.metric, column.part)):
        return f"{round(mean, 2):.10g}"
    return f"{mean:.4f}"
