"""A board's table, for people and for programs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from citebench.reports.boards import columns
from citebench.reports.boards.board import Board
from citebench.reports.boards.columns import ModelLink
from citebench.reports.boards.labels import score_as_text, setup
from citebench.reports.boards.rows import Row
from citebench.reports.pages.tables import RANK, Cell, Column, Table

# The cells of one row, each with its heading.
Headed = list[tuple[str | Column, str | Cell]]
_METRICS_ON_A_PHONE = 2
_SEEDS_AND_CUTS = "Seeds and cuts"
_SPREAD = Column("±", "The standard deviation of the score over seeds.", group=_SEEDS_AND_CUTS)
_DIFFERS = "Whether a paired test tells the row from the first one on this window, at p < 0.05."


@dataclass(frozen=True)
class _Score:
    metric: str
    part: str = "total"


def board_table(board: Board, link: ModelLink | None = None) -> Table:
    """The table of a `board`. `link` gives the page of a model."""
    best = board.rows[0]
    scores = {score: _heading(board, score) for score in _scores(board)}
    estimates = [(board.value(row), board.interval(row)) for row in board.rows]
    intervals = columns.interval_cells(estimates)
    kind = columns.kind_column()
    has_spread = any(len(row.runs) > 1 for row in board.rows)
    rows = []
    for rank, (row, interval) in enumerate(zip(board.rows, intervals, strict=True), 1):
        cells: Headed = [("Model", columns.name_cell(row.marked_name, row.first, link))]
        if metric := board.metric:
            cells.insert(0, (RANK, str(rank)))
            cells.append((columns.metric_column(metric), score_as_text(row.mean(metric.name))))
            if has_spread:
                cells.append((_SPREAD, score_as_text(row.spread(metric.name))))
            cells.append((columns.margin_column(), _margin(board, row)))
        if board.resampled:
            differs = columns.significance_column("Differs from #1?", _DIFFERS)
            cells.append((columns.interval_column("the score"), interval))
            cells.append((differs, board.pairs.verdict(row, best)))
        cells += [
            (heading, _mean_as_text(row, score))
            for score, heading in scores.items()
            if not (metric and score == _Score(metric.name))
        ]
        rows.append([*cells, (kind, row.first.model_kind), *_training(board, row)])
    return table_of(rows)


def table_of(rows: Sequence[Sequence[tuple[str | Column, str | Cell]]]) -> Table:
    """A table of some `rows`, in which each cell comes with its heading."""
    return Table([heading for heading, _ in rows[0]], [[cell for _, cell in row] for row in rows])


def numbers(board: Board) -> pl.DataFrame:
    """The table of a `board` for a program to read, with a column for each number."""
    scores = _scores(board)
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
        for score in scores:
            name = score.metric if score.part == "total" else f"{score.metric}_{score.part}"
            is_taken = name in before or name in after
            means[f"{name}_total" if is_taken else name] = row.mean(score.metric, score.part)
        rows.append(before | means | after)
    return pl.DataFrame(rows, infer_schema_length=None)


def _scores(board: Board) -> list[_Score]:
    """Every metric of the total that any row has, then the ranking metric of every slice.

    A whole number that the task does not declare as a metric is a size, such as `n`.
    """
    declared = {metric.name for metric in board.task.metrics}
    by_row = [row.first.metrics for row in board.rows]
    scores = [
        _Score(name)
        for parts in by_row
        for name, value in parts["total"].items()
        if name in declared or not isinstance(value, int)
    ]
    if board.metric:
        name = board.metric.name
        scores += [_Score(name, part) for parts in by_row for part in parts if name in parts[part]]
    return list(dict.fromkeys(scores))


def _heading(board: Board, score: _Score) -> Column:
    metric = next((each for each in board.task.metrics if each.name == score.metric), None)
    column = columns.metric_column(metric) if metric else Column(score.metric)
    if score.part != "total":
        title, meaning = f"{column.title} {score.part}", columns.slice_meaning(score.part)
        return replace(column, title=title, meaning=meaning, hint="", group="Slices")
    # Without a ranking metric, these are all that the board has to show.
    if not board.metric and metric in board.task.metrics[:_METRICS_ON_A_PHONE]:
        return column
    return replace(column, group=columns.OTHER_METRICS, wide_screens=not board.metric)


def _margin(board: Board, row: Row) -> str:
    best, own = board.value(board.rows[0]), board.value(row)
    if row is board.rows[0] or best is None or own is None:
        return ""
    return score_as_text(abs(own - best))


def _training(board: Board, row: Row) -> Headed:
    seeds = Column("Seeds", "How many runs the row is the mean of.", group=_SEEDS_AND_CUTS)
    seconds = Column("Seconds", "The time to fit and predict.", group="Time", wide_screens=True)
    cuts = Column("Cuts", "How many years' examples the model trained on.", group=_SEEDS_AND_CUTS)
    cells: Headed = [(seeds, str(len(row.runs))), (seconds, f"{row.seconds:,.1f}")]
    return [*cells, (cuts, str(row.first.training_cuts))] if board.first.years else cells


def _mean_as_text(row: Row, score: _Score) -> str:
    mean = row.mean(score.metric, score.part)
    is_count = all(isinstance(value, int) for value in row.values(score.metric, score.part))
    return f"{round(mean, 2):.10g}" if is_count and mean is not None else score_as_text(mean)
