"""Which windows an overall ranking counts. A stray result must not unrank the other rows."""

from collections.abc import Sequence

from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import scored_year
from citebench.reports.boards.rows import group, plain_runs, row_of

WITH_GRAPH = "with a graph"
WITHOUT_GRAPH = "without a graph"
ALL_DATA = "all"


def corpora_of(board: Board) -> str:
    """The group of corpora in which a `board` is ranked."""
    citations = board.first.data_facts.get("citations")
    if citations is None:
        return ALL_DATA
    return WITH_GRAPH if citations else WITHOUT_GRAPH


def baseline_of(boards: Sequence[Board]) -> str | None:
    """The key of the naive baseline's row on the `boards` of one task, if it is on any.

    Where the boards have different ones, it is the one that most of them have.
    """
    name = boards[0].task.baseline
    by_board = [[row.first for row in board.rows if row.first.model == name] for board in boards]
    by_row = group((run for runs in by_board for run in plain_runs(runs)), row_of)
    return max(by_row, key=lambda key: len(by_row[key]), default=None)


def left_out(boards: Sequence[Board]) -> dict[Board, str]:
    """Those of the `boards` of one task and group of corpora that do not count, with the reason."""
    reasons: dict[Board, str] = {}
    for same_years in group(boards, _years_of).values():
        _, *repeats = sorted(same_years, key=lambda board: (-_models(board), -board.size))
        reasons |= dict.fromkeys(repeats, "another board of these years has more models or targets")

    most = max(map(_models, boards))
    for board in boards:
        if 2 * _models(board) <= most:
            reasons.setdefault(board, f"it has {_models(board)} of the {most} models")

    remaining = [board for board in boards if board not in reasons]
    if baseline := baseline_of(remaining):
        for board in remaining:
            if baseline not in {row.key for row in board.rows}:
                reasons[board] = f"{board.task.baseline} did not run on it"
    return {board: reasons[board] for board in boards if board in reasons}


def _years_of(board: Board) -> str:
    first = board.first
    return f"{first.data} {scored_year(first)} {first.years.get('horizon')}"


def _models(board: Board) -> int:
    """Models are counted, and not rows, since variants usually run on only a few windows."""
    return len({row.first.model for row in board.rows})
