"""Boards and rankings as the text of CSV and LaTeX files."""

from collections.abc import Iterable, Sequence

import polars as pl

from citebench.reports.boards import overall_numbers, overall_views, tables
from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import setup
from citebench.reports.boards.overall import Ranking
from citebench.reports.escaping import plain, spreadsheet
from citebench.reports.pages.html import GENERATED
from citebench.reports.pages.latex import latex_table
from citebench.reports.pages.tables import Table

OVERALL_CSV = "overall.csv"
PAIRS_CSV = "overall-pairs.csv"
_CSV_DECIMALS = 6


def boards_csv(boards: Iterable[Board]) -> str:
    """The rows of all the `boards`."""
    return _csv(map(tables.numbers, boards))


def boards_latex(boards: Iterable[Board]) -> str:
    """A table for each of the `boards`."""
    return _latex(
        (f"{board.title}: {setup(board.first)}", tables.board_table(board)) for board in boards
    )


def rankings_csv(rankings: Sequence[Ranking]) -> dict[str, str]:
    """The rows and the pairwise tests of the `rankings`, by file name; nothing without any."""
    if not rankings:
        return {}
    return {
        OVERALL_CSV: _csv(map(overall_numbers.numbers, rankings)),
        PAIRS_CSV: _csv(map(overall_numbers.pairwise_numbers, rankings)),
    }


def rankings_latex(rankings: Iterable[Ranking]) -> str:
    """A table for each of the `rankings` that has a ranked row."""
    return _latex(
        (ranking.title, overall_views.ranking_table(ranking, ranking.ranked[0], brief=True))
        for ranking in rankings
        if ranking.ranked
    )


def _csv(parts: Iterable[pl.DataFrame]) -> str:
    """Machines differ in a number's last digits, and in the sign of a 0 that it is rounded to."""
    rounded = pl.col(pl.Float64).round(_CSV_DECIMALS).replace(-0.0, 0.0)
    return spreadsheet(pl.concat(parts, how="diagonal_relaxed").with_columns(rounded))


def _latex(titled: Iterable[tuple[str, Table]]) -> str:
    parts = [f"\n% {plain(title)}\n{latex_table(table)}\n" for title, table in titled]
    return f"% {GENERATED} It needs the package booktabs.\n{''.join(parts)}"
