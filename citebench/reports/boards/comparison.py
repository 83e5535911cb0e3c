"""The verb `compare`: some models side by side, with data sets as columns."""

from collections.abc import Sequence
from pathlib import Path

from citebench.errors import CitebenchError, unknown_name
from citebench.registry import label_of
from citebench.reports.boards.board import SIGNIFICANT, Board, Row, boards_of, group
from citebench.reports.boards.labels import metric_name, setup
from citebench.reports.pages.tables import Cell, Table, latex, markdown
from citebench.runs.record import results_folder, stored_results

_FORMATS = ("markdown", "latex", "csv")


def compare(
    models: Sequence[str],
    *,
    reference: str | None = None,
    format: str = "markdown",
    task: str | None = None,
    data: Sequence[str] = (),
    protocol: str = "strict",
    split: str = "test",
    folder: str | Path | None = None,
) -> str:
    """A table with a column for each board that has the reference, by default the first model, and one more.

    A model is named as on its board, or by its name or variant alone where that fits only one row.
    """
    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    reference = reference and label_of(reference)
    names = list(dict.fromkeys([*map(label_of, models), *([reference] if reference else [])]))
    if len(names) < 2:
        raise CitebenchError("Name at least two models to compare.")
    reference, root = reference or names[0], results_folder(folder)
    boards = boards_of(
        run
        for run in stored_results(root).values()
        if run.ranked_by
        and (run.protocol, run.split) == (protocol, split)
        and task in {None, run.task}
        and run.data in (data or [run.data])
    )
    for name in set(data) - {board.first.data for board in boards}:
        raise CitebenchError(f"There are no such results on {name!r} in {root}.")
    found = {
        board: {name: row for name in names if (row := _find(board, name))} for board in boards
    }
    for name in names:
        if not any(name in rows for rows in found.values()):
            raise unknown_name(
                f"model with such results in {root}:",
                name,
                (row.name for board in boards for row in board.rows),
            )
    columns = {board: rows for board, rows in found.items() if reference in rows and len(rows) > 1}
    # With no task named, those that all the models share are meant.
    columns = {
        board: rows for board, rows in columns.items() if task or len(rows) == len(names)
    } or columns
    if not columns:
        raise CitebenchError(f"{reference!r} shares no board in {root} with the other models.")
    cells = [_column(board, rows, reference) for board, rows in columns.items()]
    table = Table(
        ["Model", *_headers(list(columns))],
        [[name, *(column.get(name, "") for column in cells)] for name in names],
    )
    metrics = ", ".join(
        dict.fromkeys(
            f"{metric_name(str(board.metric))} on {board.first.task}" for board in columns
        )
    )
    caption = (
        f"{metrics}, {split} split: mean ± standard deviation over seeds, with the best in bold. "
        f"* differs from {reference} at "
        f"p < {SIGNIFICANT} (paired bootstrap over papers and seeds, Holm-corrected in each column). "
        "† reduced budget; ‡ pretrained encoder."
    )
    if format == "latex":
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                rf"\caption{{{latex(caption)}}}",
                table.latex(),
                r"\end{table}",
            ]
        )
    return table.csv().rstrip() if format == "csv" else f"{table.markdown()}\n\n{markdown(caption)}"


def _find(board: Board, name: str) -> Row | None:
    rows = [row for row in board.rows if row.name == name] or [
        row for row in board.rows if name in {row.first.model, row.first.variant}
    ]
    if len(rows) > 1:
        raise CitebenchError(
            f"On {board.title}, {name!r} could be {' or '.join(repr(row.name) for row in rows)}. Name one."
        )
    return next(iter(rows), None)


def _column(board: Board, rows: dict[str, Row], reference: str) -> dict[str, Cell]:
    p_values = board.p_values(
        rows[reference], [row for name, row in rows.items() if name != reference]
    )
    best = min(rows.values(), key=board.rows.index)
    return {
        name: Cell(
            row.score(3) + "*" * (p_values.get(row, 1) < SIGNIFICANT) + row.marks, bold=row is best
        )
        for name, row in rows.items()
    }


def _headers(boards: list[Board]) -> list[str]:
    """The data sets' names, with as much more as it takes to tell the columns apart."""
    one_task = len({board.first.task for board in boards}) == 1

    def short(board: Board) -> str:
        return (
            board.first.data if one_task else board.title
        ) + " (simulated)" * board.first.simulated

    alike = group(boards, short)
    longer = {
        board: f"{short(board)} ({setup(board.first).partition('split, ')[2]})" for board in boards
    }
    return [
        short(board)
        if len(alike[short(board)]) == 1
        else longer[board]
        + f" {board.first.fingerprint[:6]}" * (list(longer.values()).count(longer[board]) > 1)
        for board in boards
    ]
