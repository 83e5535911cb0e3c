"""The front page of a results folder in Markdown, and the list of its boards."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from citebench.reports.boards import notes, overall_views, views
from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import score_as_text
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.rows import side_of
from citebench.reports.boards.summary import SIDES, summary
from citebench.reports.pages.blocks import Block, Heading
from citebench.reports.pages.tables import Cell, Column, Table

INTRODUCTION = (
    "citebench is a benchmark suite for citation research. A task cuts a corpus of papers at a "
    "year, a model sees only that cut, and citebench scores the model's predictions. Every score "
    "here is worked out from stored predictions."
)
BoardLink = Callable[[Board], str]


def front_page(
    boards: Sequence[Board], rankings: Sequence[Ranking], link: BoardLink
) -> list[Block]:
    """The `rankings`, and a list of the `boards`. `link` gives the page of a board."""
    blocks: list[Block] = [INTRODUCTION, *summary(rankings)]
    for ranking in rankings:
        blocks += overall_views.ranking_blocks(ranking)
    return [*blocks, Heading("Boards"), *views.leak_warnings(boards), board_list(boards, link)]


def board_list(boards: Sequence[Board], link: BoardLink) -> Table:
    """The `boards`, with the best rows of each. `link` gives the page of a board."""
    rows: list[list[str | Cell]] = [
        [
            Cell(board.dated_title, link(board), badge="leaks" if board.leaks else ""),
            board.metric.label if board.metric else "unranked",
            *_best(board),
            *(" ".join(_best(board, side)).strip() for side in ("baseline", "published")),
            str(len(board.rows)),
        ]
        for board in boards
    ]
    best_row = Column("Best row", group="Rows", wide_screens=True)
    sides = [Column(SIDES[side], group=SIDES[side]) for side in ("baseline", "published")]
    size = replace(best_row, title="Rows")
    return Table(["Board", "Metric", "Best score", best_row, *sides, size], rows)


def _best(board: Board, side: str | None = None) -> tuple[str, str]:
    """The score and name of the best row on this `side`, or of any."""
    for row in board.rows:
        score = board.value(row)
        if score is not None and side in {None, side_of(row.first)}:
            return score_as_text(score), notes.name_with_adaptation(row)
    return "", ""
