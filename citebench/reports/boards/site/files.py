"""All the files of the site."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from citebench.registry import registry
from citebench.reports.boards import exports
from citebench.reports.boards.board import Board
from citebench.reports.boards.manual import excerpts
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.rows import group
from citebench.reports.boards.site import addresses, data, front, models
from citebench.reports.boards.site.addresses import MENU
from citebench.reports.boards.site.boards import board_page, index_page
from citebench.reports.boards.site.definitions import definitions_page
from citebench.reports.boards.site.downloads import downloads_page, ranking_downloads
from citebench.reports.figures import Drawable
from citebench.reports.pages.blocks import Block, Heading, Items, Prose, figure_files
from citebench.reports.pages.html import site_assets, site_page
from citebench.reports.pages.tables import Cell

# The title and the content of further pages, by file name.
Appendices = Mapping[str, tuple[str, list[Block]]]


@dataclass(frozen=True)
class _Page:
    menu_entry: str
    title: str
    blocks: list[Block]
    file: str = ""


def site_files(
    boards: Sequence[Board], rankings: Sequence[Ranking], appendices: Appendices
) -> dict[str, str | Drawable]:
    """The files of the `boards`, their `rankings` and some `appendices`, by name."""
    files: dict[str, str | Drawable] = {**site_assets(), **exports.rankings_csv(rankings)}
    if rankings:
        files[addresses.OVERALL_LATEX] = exports.rankings_latex(rankings)
    for own in _by_page(boards):
        files[addresses.board_file(own[0], ".csv")] = exports.boards_csv(own)
        files[addresses.board_file(own[0], ".tex")] = exports.boards_latex(own)
    for page in _pages(boards, rankings, appendices):
        name = page.file or MENU[page.menu_entry]
        files[name] = site_page(page.title, page.blocks, MENU, page.menu_entry)
        files |= figure_files(page.blocks)
    return files


def _pages(
    boards: Sequence[Board], rankings: Sequence[Ranking], appendices: Appendices
) -> Iterator[_Page]:
    tasks = [spec.name for spec in registry().tasks]
    boards = sorted(boards, key=lambda board: tasks.index(board.first.task))
    rankings = sorted(rankings, key=lambda ranking: tasks.index(ranking.task))
    further: list[Block] = [ranking_downloads()] if rankings else []
    if appendices:
        further.append(Items([Cell(title, file) for file, (title, _) in appendices.items()]))
    ending = [Heading("More"), *further] if further else []
    yield _Page("Rankings", "Leaderboards", [*front.front_page(boards, rankings), *ending])
    for file, (title, blocks) in appendices.items():
        yield _Page("Rankings", title, blocks, file)

    yield _Page("Boards", "Boards", index_page(boards))
    for own in _by_page(boards):
        yield _Page("Boards", own[0].title, board_page(own), addresses.board_file(own[0]))

    placings = [(board, row) for board in boards for row in board.rows]
    by_model = group(placings, lambda placing: placing[1].first.model)
    yield _Page("Models", "Models", models.index_page(by_model))
    for name, rows in by_model.items():
        yield _Page("Models", name, models.model_page(rows, rankings), addresses.model_page(name))

    by_data = group(boards, lambda board: board.first.data)
    yield _Page("Data sets", "Data sets", data.index_page(by_data))
    for name, own in by_data.items():
        yield _Page("Data sets", name, data.data_page(own), addresses.data_page(name))

    firsts = [own[0] for own in _by_page(boards)]
    downloads = downloads_page(firsts, has_rankings=bool(rankings))
    yield _Page("Downloads", "Downloads", downloads)
    yield _Page("Definitions", "Definitions", definitions_page(boards))
    yield _Page("Submit", "Submitting a result", [Prose(excerpts().submitting)])


def _by_page(boards: Sequence[Board]) -> list[list[Board]]:
    return list(group(boards, lambda board: board.title).values())
