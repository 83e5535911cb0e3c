"""Finds the row that a name means, which is the same on every board and in every folder."""

import logging
from collections.abc import Iterable, Sequence

from citebench.errors import CitebenchError, unknown_name
from citebench.reports.boards.board import board_of, group, row_of
from citebench.reports.boards.labels import full_row_name, row_name
from citebench.runs import Result

log = logging.getLogger("citebench")


def select_row(name: str, results: Sequence[Result], where: str) -> tuple[str, list[Result]]:
    """The true name of the row that `name` means, and its runs among the `results`.

    A model's name alone means its row with default settings, and never a variant. `where` names
    the place of the results in messages.
    """
    if runs := [run for run in results if full_row_name(run) == name]:
        return name, runs
    of_model = [run for run in results if run.model == name]
    runs = [run for run in results if row_name(run) == name]
    if of_model and not runs:
        raise CitebenchError(
            f"{name!r} has no row with its default settings in {where}. "
            f"Name one of its rows: {_listed(map(row_name, of_model))}."
        )
    runs = runs or [run for run in results if run.variant == name]
    if not runs:
        raise unknown_name(f"model with such results in {where}:", name, map(row_name, results))
    _require_one_row(name, runs)
    _warn_of_boards_without(name, runs, of_model)
    return row_name(runs[0]), runs


def _require_one_row(name: str, runs: list[Result]) -> None:
    if len(names := set(map(row_name, runs))) > 1:
        raise CitebenchError(f"{name!r} could be any of {_listed(names)}. Name one.")
    # A variant may have other settings on other data, but the same settings mean the same code.
    by_settings = group(runs, lambda run: f"{run.task} {sorted(run.changed_settings.items())}")
    for alike in [*group(runs, board_of).values(), *by_settings.values()]:
        if len(set(map(row_of, alike))) > 1:
            raise CitebenchError(
                f"{name!r} stands for different code or settings: "
                f"{_listed(map(full_row_name, alike))}. Name one."
            )


def _warn_of_boards_without(name: str, runs: list[Result], of_model: list[Result]) -> None:
    found = set(map(board_of, runs))
    for board, others in group(of_model, board_of).items():
        if board not in found:
            log.warning(
                f"{name!r} has no row with its default settings for {others[0].task} on "
                f"{others[0].data}, only {_listed(map(row_name, others))}."
            )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(set(names))))
