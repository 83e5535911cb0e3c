"""The boards on which some rows are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from citebench.errors import CitebenchError, unknown_name
from citebench.metrics import Metric
from citebench.metrics.inference import Estimate, holm
from citebench.reports.boards.board import Board, board_of
from citebench.reports.boards.labels import row_name, row_names, window_names
from citebench.reports.boards.overall import Ranking, rankings_of
from citebench.reports.boards.rows import Row, group, plain_runs, row_of
from citebench.reports.boards.scoring import installed_task
from citebench.runs import Result
from citebench.tasks import Task


@dataclass(frozen=True, eq=False)
class Column:
    """One board of a comparison.

    Attributes
    ----------
    header
        What tells it from the other columns.
    board, metric
        The board, and what is compared on it.
    rows
        The compared rows that it has, by the name that the comparison gives them.
    reference
        The row that the others are tested against.
    """

    header: str
    board: Board
    metric: Metric
    rows: dict[str, Row]
    reference: Row

    @cached_property
    def differences(self) -> dict[Row, Estimate]:
        """Each other row's metric minus the reference's, where that can be tested."""
        others = [row for row in self.rows.values() if row is not self.reference]
        return {row: each for row in others if (each := self.board.difference(row, self.reference))}

    @cached_property
    def p_values(self) -> dict[Row, float]:
        """The p-values of the differences, Holm-corrected among them."""
        raw = [difference.p_value() for difference in self.differences.values()]
        return dict(zip(self.differences, holm(raw), strict=True))


@dataclass(frozen=True)
class Comparison:
    """The `names` of some rows, that of their `reference`, and the `columns` that have them."""

    names: list[str]
    reference: str
    columns: list[Column]

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The rankings of the rows, for each task and group of corpora with several windows."""
        by_task = group(self.columns, lambda column: column.board.first.task)
        keys = {
            task: {row.key for column in columns for row in column.rows.values()}
            for task, columns in by_task.items()
        }
        rankings = rankings_of([column.board for column in self.columns], keys)
        return [each for each in rankings if each.ranked and (each.windows[1:] or each.left_out)]


def comparison_of(
    results: Sequence[Result],
    runs_by_name: Mapping[str, list[Result]],
    reference: str,
    *,
    metric: str | None,
    part: str,
    prefer_complete: bool,
) -> Comparison:
    """The comparison of some rows on the boards of the `results` that have the `reference`.

    `runs_by_name` has the runs of each row, by the name that the user gave. It compares the
    `metric`, or else each task's own, on the slice `part`. With `prefer_complete`, only the boards
    that have all rows are taken, if there are any.
    """
    by_board = group(results, board_of)
    named: dict[str, dict[str, str]] = {key: {} for key in by_board}
    for name, runs in runs_by_name.items():
        for run in runs:
            named[board_of(run)][row_of(run)] = name
    shared = [key for key, rows in named.items() if reference in rows.values() and len(rows) > 1]
    if not shared:
        raise CitebenchError(f"{reference!r} shares no ranked board with another row.")
    complete = [key for key in shared if len(named[key]) == len(runs_by_name)]
    keys = complete if prefer_complete and complete else shared
    boards = _boards([_needed(by_board[key], named[key]) for key in keys], metric, part)

    compared = [_named_rows(board, named[board_of(board.first)]) for board in boards]
    shown = {}
    for name, runs in runs_by_name.items():
        in_columns = [rows[name].first for rows in compared if name in rows]
        shown[name] = _true_name(name, in_columns or runs)

    columns = []
    headers = window_names([board.first for board in boards])
    for header, board, rows in zip(headers, boards, compared, strict=True):
        assert board.metric
        by_shown_name = {shown[name]: row for name, row in rows.items()}
        columns.append(Column(header, board, board.metric, by_shown_name, rows[reference]))
    return Comparison(list(shown.values()), shown[reference], columns)


def _named_rows(board: Board, names_by_key: Mapping[str, str]) -> dict[str, Row]:
    return {names_by_key[row.key]: row for row in board.rows if row.key in names_by_key}


def _needed(on_board: list[Result], named: Mapping[str, str]) -> list[Result]:
    """The runs of the compared rows, and of the baseline that skill is measured against."""
    baseline = installed_task(on_board[0]).baseline
    keys = {*named, *map(row_of, plain_runs(run for run in on_board if run.model == baseline))}
    return [run for run in on_board if row_of(run) in keys]


def _boards(results: list[list[Result]], metric: str | None, part: str) -> list[Board]:
    """The boards on which some row has the `metric` on the slice `part`."""
    tasks = [installed_task(runs[0]) for runs in results]
    boards = []
    for task, runs in zip(tasks, results, strict=True):
        if chosen := _metric_of(task, metric):
            boards.append(Board(runs, chosen, part))
    if not boards:
        known = [each.name for task in tasks for each in task.metrics]
        raise unknown_name("metric", str(metric), known)
    slices = [name for board in boards for name in board.first.metrics]
    if part not in slices:
        raise unknown_name("slice", part, slices)
    scored = [board for board in boards if any(board.value(row) is not None for row in board.rows)]
    if not scored:
        raise CitebenchError(f"None of these rows has a value of the metric on the slice {part!r}.")
    return scored


def _metric_of(task: type[Task], asked: str | None) -> Metric | None:
    """The metric with that name or label; by default, the one that ranks the task."""
    if not asked:
        return task.ranking_metric()
    spelled = {text.lower(): each for each in task.metrics for text in (each.label, each.name)}
    return spelled.get(asked.lower())


def _true_name(asked: str, runs: Sequence[Result]) -> str:
    """A table names a row as its board does, unless the user was more exact."""
    if all(asked in row_names(run) for run in runs):
        return asked
    return " / ".join(dict.fromkeys(map(row_name, runs)))
