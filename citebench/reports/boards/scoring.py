"""Scores stored predictions again, so that no number on a board rests on a record's word."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from citebench.errors import CitebenchError, blame
from citebench.registry import registry
from citebench.runs import Result
from citebench.runs.runner import task_type
from citebench.runs.verification import require_same_scores
from citebench.tasks import Task

log = logging.getLogger("citebench")
SO_FAR = "so_far"


def installed_task(result: Result) -> type[Task]:
    """The class of the task of a stored `result`."""
    if result.task not in {spec.name for spec in registry().tasks}:
        raise CitebenchError(
            f"{_record_of(result)} is a result of the task {result.task!r}, which is not "
            "installed. Only a task can score its predictions: install the plugin that has it, "
            "or move its results away."
        )
    return task_type(result.task)


def tables_of(results: Sequence[Result]) -> dict[str | None, pl.DataFrame]:
    """The predictions of the `results` of one board, by their paths.

    Those of release 0.1.0 lack the citations so far, and get them from a later run if there is one.
    """
    tables = {result.predictions: result.table() for result in results}
    knowing = [table for table in tables.values() if SO_FAR in table]
    if len(knowing) in {0, len(tables)}:
        return tables
    so_far = knowing[0].select("id", SO_FAR).unique("id")
    return {
        path: table if SO_FAR in table else table.join(so_far, "id", "left", maintain_order="left")
        for path, table in tables.items()
    }


def rescored(task: type[Task], results: Sequence[Result]) -> list[Result]:
    """The `results` of one board, with the metrics that the `task` gives their predictions.

    A record that claims other metrics gets a warning. Runs with different truths are an error.
    """
    scored, board_truth = [], None
    for result in results:
        table = result.table()
        with blame(f"Scoring {result.predictions} failed"):
            _require_numbers(result, table)
            truth = table[[*task.key, "truth"]]
            true = result.with_fields(metrics=task.score(table))
        if board_truth is None:
            board_truth = truth
        elif not _same_rows(truth, board_truth, task.key):
            raise CitebenchError(
                f"{result.predictions} and {results[0].predictions} belong to one board, but hold "
                "different targets or truths. `citebench verify` tells which of them is wrong."
            )
        _warn_of_other_claims(result, true)
        scored.append(true)
    return scored


def _same_rows(first: pl.DataFrame, second: pl.DataFrame, key: tuple[str, ...]) -> bool:
    return first.equals(second) or first.sort(key).equals(second.sort(key))


def _record_of(result: Result) -> Path:
    return Path(str(result.predictions)).with_suffix(".json")


def _require_numbers(result: Result, table: pl.DataFrame) -> None:
    if not np.isfinite(table["prediction"].to_numpy()).all():
        raise CitebenchError(f"{result.predictions} holds predictions that are not finite.")


def _warn_of_other_claims(recorded: Result, true: Result) -> None:
    """A metric that the task has gained or lost since the run is no disagreement."""
    found = {
        part: claims | {name: true[part][name] for name in claims if name in true[part]}
        for part, claims in recorded.metrics.items()
        if part in true.metrics
    }
    try:
        require_same_scores({part: recorded[part] for part in found}, found)
    except CitebenchError as error:
        log.warning(f"{_record_of(recorded)}: {error} The predictions count. Run: citebench verify")
