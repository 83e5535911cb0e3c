"""The verb `verify`."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import polars as pl

from citebench._support.progress import progress
from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError, blame
from citebench.registry import find, registry
from citebench.runs.record import Result, results_folder, stored_results
from citebench.runs.runner import describe, open_task
from citebench.tasks import Options, Task
from citebench.tasks.predictions import join_truth

_FROM_THE_DATA = (
    "task_version",
    "ranked_by",
    "fingerprint",
    "simulated",
    "years",
    "targets",
    "data_facts",
    "data_credit",
)
Reopened = tuple[Task, Result, pl.DataFrame]


def verify(
    folder: str | Path | None = None, data: Sequence[str | Path] = ()
) -> dict[Path, str | None]:
    """Score every stored result again from its data. Returns each record's fault, or None if it is right.

    `data` gives the paths of data sets that have no registered or imported name.
    """
    root = results_folder(folder)
    paths = {
        name: Path(path) for path in data for name in (Path(path).resolve().name, Path(path).stem)
    }
    if len(set(paths.values())) < len(set(map(Path, data))):
        raise CitebenchError("Two of the paths have the same name. Verify with one at a time.")

    @lru_cache(2)
    def reopen(task: str, name: str, options: Options) -> Reopened:
        source: Data = paths.get(name, name)
        problem = open_task(
            task, open_dataset(source, holds=find("task", task, registry().tasks).holds), options
        )
        return problem, describe(task, problem, ""), problem.truth()

    results, faults = stored_results(root), dict[Path, str | None]()
    with progress("Verifying", len(results)) as bar:
        for path, result in results.items():
            try:
                with blame("Checking it failed"):
                    _check(result, reopen)
                faults[path] = (
                    None
                    if path == result.path_in(root)
                    else "The record does not match its file's name and place."
                )
            except CitebenchError as error:
                faults[path] = str(error).splitlines()[0]
            bar.advance()
    return faults


def _check(result: Result, reopen: Callable[[str, str, Options], Reopened]) -> None:
    years = result.years
    options = Options(
        result.protocol,
        result.split,
        years.get("test"),
        years.get("horizon"),
        result.max_targets,
        result.data_facts.get("last_full_year"),
    )
    problem, expected, truth = reopen(result.task, result.data, options)
    for name in _FROM_THE_DATA:
        if (recorded := getattr(result, name)) != (actual := getattr(expected, name)):
            raise CitebenchError(f"Its {name} is {recorded}, but the task and data give {actual}.")
    if any(result.settings.get(name) != value for name, value in result.changed_settings.items()):
        raise CitebenchError("Its changed_settings are not among its settings.")
    stored = result.table()
    table = join_truth(stored.drop(set(truth.columns) - set(problem.key)), truth, problem.key)
    if not stored.select(truth.columns).equals(truth):
        raise CitebenchError(
            "The truth or the slices beside its predictions are not those of the data."
        )
    again = problem.score(table)
    claimed, found = (
        {(part, name): value for part, values in scores.items() for name, value in values.items()}
        for scores in (result.metrics, again)
    )
    for part, name in claimed | found:
        said, true = claimed.get((part, name)), found.get((part, name))
        if said != true and (
            said is None or true is None or not math.isclose(said, true, rel_tol=1e-9, abs_tol=1e-9)
        ):
            raise CitebenchError(
                f"Its {name} for {part} is {said}, but its predictions score {true}."
            )
