"""The list of all boards, and the page of each."""

from collections.abc import Sequence
from dataclasses import replace

from citebench.reports.boards import figures, notes, views
from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import scored_year
from citebench.reports.boards.overview import board_list
from citebench.reports.boards.site import addresses
from citebench.reports.boards.site.controls import with_commands, with_filters
from citebench.reports.boards.site.definitions import about_task
from citebench.reports.boards.tables import board_table
from citebench.reports.pages.blocks import Block, Details, Heading, Links, Note
from citebench.reports.pages.tables import Cell


def index_page(boards: Sequence[Board]) -> list[Block]:
    """A line for each of the `boards`."""
    filters = {
        "Task": [board.first.task for board in boards],
        "Data": [board.first.data for board in boards],
    }
    table = board_list(boards, addresses.board_address)
    return [
        "A board holds the results of one task on one window: a data set, a test year and a "
        "horizon. Scores on different boards cannot be compared.",
        replace(table, search="Search boards", filters=filters),
        *views.leak_warnings(boards),
    ]


def board_page(boards: Sequence[Board]) -> list[Block]:
    """The `boards` of one task, data set and protocol."""
    first = boards[0].first
    about = Cell(f"About {first.data}", addresses.data_page(first.data))
    blocks: list[Block] = [
        # The published protocol is not the task as it is described.
        *(views.leak_warnings(boards) or [about_task(first.task)]),
        Links("See also:", [about, Cell("Metrics and slices", addresses.MENU["Definitions"])]),
        Links("Download:", addresses.board_downloads(boards[0])),
    ]
    if len(boards) > 1:
        blocks.append(addresses.window_links("Windows:", boards))
    return [*blocks, *(block for board in boards for block in _window(board))]


def _window(board: Board) -> list[Block]:
    best = board.rows[0]
    table = with_commands(board_table(board, addresses.model_page), board.rows)
    blocks: list[Block] = [
        Heading(_heading(board), anchor=addresses.board_anchor(board)),
        Note(" ".join([views.order(board), *board.pairs.about_the_best()])),
        with_filters(table, board.rows),
        Details("The data, the tests and the terms", [views.facts(board), *views.terms(board)]),
    ]
    if remarks := views.row_remarks(board):
        blocks.append(Details("The settings and budget of each row", remarks))
    runs = [row.first for row in board.rows]
    if caveats := [*notes.about_marks(board.rows), *notes.own_designs(runs)]:
        blocks.append(" ".join(caveats))
    return [
        *blocks,
        *figures.accuracy_against_time(board),
        *figures.score_by_series(board),
        *figures.calibration(board, best, f"Predicted against true: {best.name}"),
        *figures.exhibits(board),
    ]


def _heading(board: Board) -> str:
    year, horizon = scored_year(board.first), board.first.years.get("horizon")
    if not (year and horizon):
        return "Results"
    return f"Test year {year}, horizon {horizon}"
