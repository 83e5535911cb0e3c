"""What a page says of a board, in whatever format."""

from collections.abc import Iterable

from citebench.errors import count_of
from citebench.reports.boards import figures, notes, windows
from citebench.reports.boards.board import Board
from citebench.reports.boards.columns import direction
from citebench.reports.boards.labels import briefly_listed, listed, score_as_text, setup
from citebench.reports.boards.tables import board_table
from citebench.reports.pages.blocks import Block, Heading, Items, Note


def board_blocks(board: Board) -> list[Block]:
    """The table of a `board`, with all that a reader needs."""
    return [
        Heading(setup(board.first).capitalize()),
        facts(board),
        board_table(board),
        " ".join([order(board), *board.pairs.about_the_best()]),
        *terms(board),
        *row_remarks(board),
        *figures.score_by_series(board),
        *figures.exhibits(board),
    ]


def leak_warnings(boards: Iterable[Board]) -> list[Block]:
    """A warning if any of the `boards` follows the published protocol."""
    if not (leaking := [board for board in boards if board.leaks]):
        return []
    sentences = [
        "The published protocol lets later years into training or validation. Its scores do not "
        "measure forecasts, and no overall ranking includes them."
    ]
    sentences += [
        f"On {board.first.data}, {board.rows[0].name} has an error of {score_as_text(0)} because "
        "its input holds the answer. That leak is shown on purpose."
        for board in leaking
        if board.metric and board.metric.lower_is_better and board.value(board.rows[0]) == 0
    ]
    return [Note(" ".join(sentences), warning=True)]


def facts(board: Board) -> str:
    """Sentences on what a `board` scores."""
    first = board.first
    size = count_of(board.size, "prediction")
    opening = f"Each row has {size} ({setup(first)})."
    versions = (
        f"The task's version is {first.task_version}, and the data's fingerprint is "
        f"{first.fingerprint}."
    )
    return " ".join([opening, versions, *first.remarks])


def order(board: Board) -> str:
    """A sentence on what orders a `board`."""
    if board.metric is None:
        return "This task does not rank its models. The figures are means over seeds."
    return f"Ranked by {board.metric.label} ({direction(board.metric)})."


def terms(board: Board) -> list[Block]:
    """Paragraphs on the tests of a `board`, and on whether its rows met on equal terms."""
    tests = (
        "± is the standard deviation over seeds. Intervals and paired tests allow for the luck of "
        "the papers, and of the seeds where a row has several. They speak of this window alone. "
        "p is corrected for the false discovery rate among all pairs of rows."
    )
    runs = [row.first for row in board.rows]
    return [
        *([tests] if board.resampled else []),
        *_beaten_by_baselines(board),
        *_constant_rows(board),
        " ".join([*notes.terms(runs), notes.about_seconds(board.rows)]),
    ]


def row_remarks(board: Board) -> list[Block]:
    """A list of the notes on the rows of a `board`, if any has some."""
    remarks = [f"{row.name}: {text}" for row in board.rows if (text := notes.row_notes(row))]
    return [Items(remarks)] if remarks else []


def _beaten_by_baselines(board: Board) -> list[str]:
    """For the best baseline and for the naive one, the other models that the test puts below."""
    baselines = [row for row in board.rows if row.first.model_kind == "baseline"]
    others = [row for row in board.rows if row not in baselines]
    naive = windows.baseline_of([board])
    return [
        f"The baseline {baseline.name} beats {briefly_listed(beaten)}."
        for baseline in baselines
        if baseline is baselines[0] or baseline.key == naive
        if (beaten := [row.name for row in others if board.pairs.beats(baseline, row)])
    ]


def _constant_rows(board: Board) -> list[str]:
    """A score alone does not show that a model found nothing to tell the papers apart by."""
    if not (names := [row.name for row in board.constant]):
        return []
    return [f"Every paper gets the same count from {listed(names)}."]
