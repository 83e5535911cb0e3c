"""The page of downloads."""

from collections.abc import Iterable

from citebench.reports.boards import exports
from citebench.reports.boards.board import Board
from citebench.reports.boards.site import addresses
from citebench.reports.pages.blocks import Block, Links
from citebench.reports.pages.tables import Cell, Table

_RANKING_FILES = {
    exports.OVERALL_CSV: "Every row as CSV",
    exports.PAIRS_CSV: "Every pairwise test as CSV",
    addresses.OVERALL_LATEX: "LaTeX",
}


def ranking_downloads() -> Links:
    """Links to the files of the overall rankings."""
    links = addresses.downloads((label, name) for name, label in _RANKING_FILES.items())
    return Links("Download the overall rankings:", links)


def downloads_page(boards: Iterable[Board], *, has_rankings: bool) -> list[Block]:
    """Links to the files of each of the `boards`, and to the rankings' if it `has_rankings`."""
    rows = [
        [Cell(board.title, addresses.board_file(board)), *addresses.board_downloads(board)]
        for board in boards
    ]
    return [
        "The CSV files have every column as a plain number, with six decimals. The LaTeX tables "
        "need the package booktabs. A board's file holds all the windows of its data set.",
        *([ranking_downloads()] if has_rankings else []),
        Table(["Board", "Numbers", "Typeset table"], rows, search="Search boards"),
    ]
