"""The trials of the searches that the rows of the boards won."""

from collections.abc import Iterable
from pathlib import Path

from citebench.errors import count_of
from citebench.reports.boards.board import Board
from citebench.reports.boards.labels import assignments, listed
from citebench.reports.pages.blocks import Block, Heading
from citebench.reports.pages.tables import Cell, Column, Table
from citebench.runs.search import FOLDER, Search, Trial

TITLE = "Searches"
PAGE = f"{FOLDER}/README.md"


def search_blocks(root: Path, boards: Iterable[Board]) -> list[Block]:
    """A table for each search in the folder `root` that a row of the `boards` names."""
    named = {
        (run.task, run.model, Path(run.search).name): board
        for board in boards
        for row in board.rows
        for run in row.runs
        if run.search
    }
    blocks: list[Block] = []
    for task, model, file in sorted(named):
        blocks.append(Heading(f"{model} on {task}"))
        if (path := root / FOLDER / task / file).is_file():
            blocks += _trials(Search.load(path), named[task, model, file])
        else:
            blocks.append(f"Its search, {FOLDER}/{task}/{file}, is not among these results.")
    introduction = (
        "Each trial is one set of settings, scored on validation data. The winner is in bold, and "
        "it alone ran on the test windows. These scores are the search's own record."
    )
    return [introduction, *blocks] if blocks else []


def _trials(search: Search, board: Board) -> list[Block]:
    label = board.label(search.metric)
    windows = [window.name for window in search.windows]
    about = f"{count_of(len(search.trials), 'trial')}, by {label}. File: {search.file_name}."
    if search.fixed:
        about += f" Every trial had {listed(assignments(search.fixed))}."
    winner = search.winner if search.is_finished else None
    rows = [
        [Cell(text, bold=bool(text) and trial is winner) for text in _row(number, trial, windows)]
        for number, trial in enumerate(search.trials, 1)
    ]
    parts = [
        Column(title, group="Details", wide_screens=True) for title in [*windows, "Whole counts"]
    ]
    return [about, Table(["Trial", label, *parts, "Settings"], rows)]


def _row(number: int, trial: Trial, windows: list[str]) -> list[str]:
    scores = [trial.score, *map(trial.scores.get, windows)]
    settings = ", ".join(assignments(trial.settings)) or "the defaults"
    return [
        str(number),
        *("" if score is None else f"{score:.4f}" for score in scores),
        "yes" if trial.whole_counts else "no",
        f"{settings}. Failed: {trial.error}" if trial.error else settings,
    ]
