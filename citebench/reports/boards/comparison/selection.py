"""Finds the row that a name means, which is the same on every board of a task."""

import logging
from collections.abc import Iterable, Sequence

from citebench.errors import CitebenchError, unknown_name
from citebench.reports.boards.board import board_of
from citebench.reports.boards.labels import row_name, row_names
from citebench.reports.boards.rows import group, plain_runs, row_of
from citebench.runs import Result

log = logging.getLogger("citebench")


def select_row(name: str, results: Sequence[Result], where: str) -> list[Result]:
    """The runs among the `results` of the row that `name` means.

    A model's name alone means its row with default settings or, for a task where it has none, its
    tuned row. It never means a variant. `where` names the place of the results in messages.
    """
    if of_model := [run for run in results if run.model == name]:
        runs = _plain_row(name, of_model, where)
    else:
        runs = [run for run in results if name in row_names(run)]
        runs = runs or [run for run in results if run.variant == name]
    if not runs:
        raise unknown_name(f"model with such results in {where}:", name, map(row_name, results))
    for of_task in group(runs, lambda run: run.task).values():
        _require_one_row(name, of_task)
    if len({run.model for run in runs}) > 1:
        raise _ambiguous(name, runs)
    return runs


def _plain_row(model: str, of_model: list[Result], where: str) -> list[Result]:
    by_task = group(of_model, lambda run: run.task)
    runs = [run for of_task in by_task.values() for run in plain_runs(of_task)]
    if not runs:
        raise CitebenchError(
            f"{model!r} has no row with its default settings in {where}, and no tuned one. "
            f"Name one of its rows: {_quoted(map(row_name, of_model))}."
        )
    found = set(map(board_of, runs))
    for board, others in group(of_model, board_of).items():
        if board not in found:
            log.warning(
                f"{model!r} means {_quoted(map(row_name, runs))}. There is no such row for "
                f"{others[0].task} on {others[0].data}, only {_quoted(map(row_name, others))}."
            )
    return runs


def _require_one_row(name: str, runs: list[Result]) -> None:
    if len(set(map(row_name, runs))) > 1:
        raise _ambiguous(name, runs)
    # A variant may have other settings on other data, but the same settings mean the same code.
    by_settings = group(runs, lambda run: f"{sorted(run.changed_settings.items())}")
    for alike in [*group(runs, board_of).values(), *by_settings.values()]:
        if len(set(map(row_of, alike))) > 1:
            raise CitebenchError(
                f"{name!r} stands for different code or settings: "
                f"{_quoted(row_names(run)[-1] for run in alike)}. Name one."
            )


def _ambiguous(name: str, runs: list[Result]) -> CitebenchError:
    return CitebenchError(f"{name!r} could be any of {_quoted(map(row_name, runs))}. Name one.")


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(set(names))))
