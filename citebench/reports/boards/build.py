"""The verb `leaderboard`."""

from pathlib import Path

import polars as pl

from citebench._support.arguments import checked
from citebench.errors import CitebenchError, blame, first_few
from citebench.reports.boards import reported, site, tables, views
from citebench.reports.boards.board import Board, boards_of, group
from citebench.reports.boards.folder import GeneratedFolder
from citebench.reports.boards.labels import setup
from citebench.reports.figures import Drawable
from citebench.reports.pages.html import GENERATED, Block, Heading, figure_files, markdown_page
from citebench.reports.pages.tables import plain, spreadsheet
from citebench.runs.record import results_folder, stored_results

_PAGE_NAMES = {"strict": "README.md", "published": "published.md"}
_TABLE_STEMS = {"strict": "board", "published": "published"}
_SUITE = "suite.toml"


@checked
def leaderboard(
    folder: str | Path | None = None, *, check: bool = False, overwrite: bool = False
) -> list[Path]:
    """Write the boards of the stored results as Markdown, CSV, LaTeX and a site.

    Every score is worked out from the stored predictions. Validation scores and simulated data
    appear on no board. A page that no result needs any more is deleted if it is unchanged, and a
    warning names it.

    Parameters
    ----------
    folder
        Holds the results, and gets the pages. By default `leaderboards`, or else `results`.
    check
        Write nothing, and raise if a page is stale.
    overwrite
        Also replace pages that were edited, or that citebench did not write.

    Returns
    -------
    The paths of all the pages and figures.
    """
    root = results_folder(folder)
    results = stored_results(root)
    shown = [run for run in results.values() if run.split == "test" and not run.simulated]
    if not shown:
        raise CitebenchError(
            f"The results in {root} are all on simulated data or a validation split; "
            "no board has those."
        )
    with blame(f"Building the boards of {root} failed"):
        files = _files(boards_of(shown), reported.reported_blocks(root))

    generated = GeneratedFolder(root, files, overwrite)
    if not check:
        predictions = [Path(str(run.predictions)) for run in results.values()]
        generated.update(inputs=[*results, *predictions, root / reported.FILE, root / _SUITE])
    elif stale := generated.stale():
        raise CitebenchError(
            f"Stale pages ({len(stale)}): {first_few(map(str, stale))}. "
            f"Run: citebench leaderboard {root}"
        )
    return [root / name for name in files]


def _files(boards: list[Board], reported_blocks: list[Block]) -> dict[str, str | Drawable]:
    """Each page and figure, by its name within the results folder."""
    index: list[Block] = [site.INTRODUCTION, site.overview(boards, _page_of)]
    if reported_blocks:
        index += [Heading(reported.TITLE), *reported_blocks]
    files: dict[str, str | Drawable] = {"README.md": markdown_page("Leaderboards", index)}
    for on_one_page in group(boards, _page_of).values():
        files |= _within(_folder_of(on_one_page[0]), _board_files(on_one_page))
    return files | _within("site", site.site_files(boards, reported_blocks))


def _board_files(boards: list[Board]) -> dict[str, str | Drawable]:
    """The files of some `boards` that share their task, data and protocol."""
    protocol = boards[0].first.protocol
    blocks = views.protocol_warning(boards[0])
    latex = f"% {GENERATED} It needs the package booktabs.\n"
    for board in boards:
        blocks += views.board_blocks(board)
        latex += f"\n% {plain(board.title)}: {plain(setup(board.first))}\n"
        latex += tables.ranking(board).latex() + "\n"
    numbers = pl.concat(map(tables.numbers, boards), how="diagonal_relaxed")
    return {
        _PAGE_NAMES[protocol]: markdown_page(boards[0].title, blocks),
        **figure_files(blocks),
        f"{_TABLE_STEMS[protocol]}.csv": spreadsheet(numbers),
        f"{_TABLE_STEMS[protocol]}.tex": latex,
    }


def _within(folder: str, files: dict[str, str | Drawable]) -> dict[str, str | Drawable]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _folder_of(board: Board) -> str:
    """A page lies beside its results, wherever their records say that they belong."""
    data_folder = Path(str(board.first.predictions)).parents[1]
    return f"{data_folder.parent.name}/{data_folder.name}"


def _page_of(board: Board) -> str:
    return f"{_folder_of(board)}/{_PAGE_NAMES[board.first.protocol]}"
