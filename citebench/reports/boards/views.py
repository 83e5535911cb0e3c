"""What a page shows of a board, in whatever format."""

from citebench.errors import count_of
from citebench.reports.boards import figures
from citebench.reports.boards.board import PRETRAINED, REDUCED_BUDGET, Board, Row
from citebench.reports.boards.labels import setup
from citebench.reports.boards.tables import ModelLink, ranking
from citebench.reports.pages.html import Block, Heading, Items


def protocol_warning(board: Board) -> list[Block]:
    """A warning if the `board` follows the published protocol."""
    if board.first.protocol != "published":
        return []
    return [
        "The published protocol lets later years into training or validation. "
        "These are no forecasts."
    ]


def board_blocks(board: Board, link: ModelLink | None = None) -> list[Block]:
    """The table of a `board`, with all that a reader needs. `link` gives the page of a model."""
    first = board.first
    size = count_of(int(first.metrics["total"]["n"] or 0), "prediction")
    facts = f"{size}; task version {first.task_version}; data {first.fingerprint}."
    blocks: list[Block] = [
        Heading(setup(first).capitalize()),
        " ".join([facts, *first.remarks]),
        ranking(board, link),
        _legend(board),
        *_beaten_by_baselines(board),
    ]
    if marks := [f"{row.name}: {explain_marks(row)}" for row in board.rows if row.marks]:
        blocks.append(Items(marks))
    return [*blocks, *figures.score_by_series(board), *figures.exhibits(board)]


def explain_marks(row: Row) -> str:
    """A sentence for each of the marks of a `row`."""
    run = row.first
    sentences = {
        REDUCED_BUDGET: f"Reduced budget: {run.reduced_budget}.",
        PRETRAINED: f"Uses the pretrained {run.pretrained}, which may have seen later years.",
    }
    return " ".join(f"{mark} {sentences[mark]}" for mark in row.marks)


def _legend(board: Board) -> str:
    if board.metric is None:
        return "This task does not rank its models. The figures are means over seeds."
    direction = "lower" if board.metric.lower_is_better else "higher"
    legend = (
        f"Ranked by {board.metric.label} ({direction} is better); "
        "± is the standard deviation over seeds."
    )
    if board.interval(board.rows[0]) is None:
        return legend
    return (
        f"{legend} The interval and the paired test against the leader resample papers and seeds; "
        "p is Holm-corrected."
    )


def _beaten_by_baselines(board: Board) -> list[str]:
    baselines = [row for row in board.rows if row.first.model_kind == "baseline"]
    others = [row for row in board.rows if row not in baselines]
    return [
        f"The baseline {baseline.name} beats {', '.join(beaten)}."
        for baseline in baselines
        if (beaten := [row.name for row in others if board.loss(baseline) < board.loss(row)])
    ]
