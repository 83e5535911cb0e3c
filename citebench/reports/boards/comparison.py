"""The verb `compare`: some models side by side, with data sets as columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from citebench._support.arguments import checked
from citebench._support.files import user_path
from citebench.errors import CitebenchError, unknown_name
from citebench.metrics import Metric
from citebench.registry import label_of
from citebench.reports.boards.board import (
    PRETRAINED,
    REDUCED_BUDGET,
    SIGNIFICANT,
    Board,
    Row,
    board_of,
    group,
    row_of,
)
from citebench.reports.boards.labels import SHORT_HASH, window
from citebench.reports.boards.selection import select_row
from citebench.reports.pages.tables import Cell, Table, latex, markdown
from citebench.runs import Result
from citebench.runs.record import results_folder, stored_results

_FORMATS = ("markdown", "latex", "csv")
_DIGITS = 3


@dataclass(frozen=True)
class _Column:
    """A ranked `board`, its `metric`, and those of its `rows` that are compared, by name."""

    board: Board
    metric: Metric
    rows: dict[str, Row]


@checked
def compare(
    models: Sequence[str],
    *,
    reference: str | None = None,
    format: str = "markdown",
    task: str | None = None,
    data: str | Sequence[str] = (),
    protocol: str = "strict",
    split: str = "test",
    folder: str | Path | Sequence[str | Path] | None = None,
) -> str:
    """A table for a paper, with a column for each board that the models share.

    Parameters
    ----------
    models
        Rows, each named as on its board or by its variant. A model's name alone means its row
        with default settings.
    reference
        The row that the others are tested against. By default, the first.
    format
        `markdown`, `latex` or `csv`.
    task, data, protocol, split
        Only such results are compared. `data` is one name or several.
    folder
        One folder of results, or several. By default `leaderboards`, or else `results`.

    Returns
    -------
    The table as text, with a caption unless it is CSV.
    """
    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    asked = [label_of(name) for name in [*models, reference] if name]
    if len(set(asked)) < 2:
        raise CitebenchError("Name at least two models to compare.")
    roots = _folders(folder)
    where = ", ".join(map(str, roots))
    results = [
        run
        for root in roots
        for run in stored_results(root).values()
        if run.ranked_by
        and (run.protocol, run.split) == (protocol, split)
        and task in {None, run.task}
    ]
    results = _on_data([data] if isinstance(data, str) else data, results, where)

    selected = {name: select_row(name, results, where) for name in dict.fromkeys(asked)}
    runs_by_name = dict(selected.values())
    reference, _ = selected[asked[-1] if reference else asked[0]]
    columns = _columns(results, runs_by_name, reference, prefer_complete=task is None)
    if not columns:
        raise CitebenchError(f"{reference!r} shares no ranked board in {where} with another row.")

    cells = [_cells(column, reference) for column in columns]
    table = Table(
        ["Model", *_headers([column.board for column in columns])],
        [[name, *(column.get(name, "") for column in cells)] for name in runs_by_name],
    )
    return _written(table, _caption(columns, reference, split), format)


def _folders(folder: str | Path | Sequence[str | Path] | None) -> list[Path]:
    if not folder:
        return [results_folder(None)]
    several = [folder] if isinstance(folder, str | Path) else folder
    return [user_path(each) for each in several]


def _on_data(names: Sequence[str], results: list[Result], where: str) -> list[Result]:
    if missing := sorted(set(names) - {run.data for run in results}):
        raise CitebenchError(f"There are no such results on {missing[0]!r} in {where}.")
    return [run for run in results if not names or run.data in names]


def _columns(
    results: list[Result],
    runs_by_name: Mapping[str, list[Result]],
    reference: str,
    *,
    prefer_complete: bool,
) -> list[_Column]:
    """The boards with the reference and another row; if preferred, only those with all rows."""
    by_board = group(results, board_of)
    named: dict[str, dict[str, str]] = {board: {} for board in by_board}
    for name, runs in runs_by_name.items():
        for run in runs:
            named[board_of(run)][row_of(run)] = name
    shared = [key for key, rows in named.items() if reference in rows.values() and len(rows) > 1]
    complete = [key for key in shared if len(named[key]) == len(runs_by_name)]

    columns = []
    for key in complete if prefer_complete and complete else shared:
        board = Board(by_board[key])
        rows = {name: row for row in board.rows if (name := named[key].get(row_of(row.first), ""))}
        if board.metric:
            columns.append(_Column(board, board.metric, rows))
    return columns


def _cells(column: _Column, reference: str) -> dict[str, Cell]:
    others = [row for name, row in column.rows.items() if name != reference]
    p_values = column.board.p_values(column.rows[reference], others)
    best = min(map(column.board.loss, column.rows.values()))
    cells = {}
    for name, row in column.rows.items():
        star = "*" if p_values.get(row, 1) < SIGNIFICANT else ""
        text = row.score(column.metric.name, _DIGITS) + star + row.marks
        cells[name] = Cell(text, bold=column.board.loss(row) == best)
    return cells


def _headers(boards: list[Board]) -> list[str]:
    """The data sets' names, with as much more as it takes to tell the columns apart."""
    is_one_task = len({board.first.task for board in boards}) == 1
    headers = {board: board.first.data if is_one_task else board.title for board in boards}
    for board in boards:
        if board.first.simulated:
            headers[board] += " (simulated)"
    for board in _alike(headers):
        if years := window(board.first):
            headers[board] += f" ({', '.join(years)})"
    for board in _alike(headers):
        headers[board] += f" {board.first.fingerprint[:SHORT_HASH]}"
    for board in _alike(headers):
        headers[board] += f" {board.key[:SHORT_HASH]}"
    return list(headers.values())


def _alike(headers: Mapping[Board, str]) -> list[Board]:
    uses = Counter(headers.values())
    return [board for board, header in headers.items() if uses[header] > 1]


def _caption(columns: list[_Column], reference: str, split: str) -> str:
    metrics = dict.fromkeys(f"{each.metric.label} on {each.board.first.task}" for each in columns)
    sentences = [
        f"{', '.join(metrics)}, {split} split: mean ± standard deviation over seeds, "
        "with the best in bold."
    ]
    untested = [each.board for each in columns if not each.board.interval(each.rows[reference])]
    if len(untested) < len(columns):
        sentences.append(
            f"* differs from {reference} at p < {SIGNIFICANT} "
            "(paired bootstrap over papers and seeds, Holm-corrected in each column)."
        )
    if untested:
        titles = dict.fromkeys(board.title for board in untested)
        sentences.append(f"Differences are not tested for {', '.join(titles)}.")
    sentences.append(f"{REDUCED_BUDGET} reduced budget; {PRETRAINED} pretrained encoder.")
    return " ".join(sentences)


def _written(table: Table, caption: str, format: str) -> str:
    if format == "csv":
        return table.csv().rstrip()
    if format == "markdown":
        return f"{table.markdown()}\n\n{markdown(caption)}"
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{latex(caption)}}}"]
    return "\n".join([*opening, table.latex(), r"\end{table}"])
