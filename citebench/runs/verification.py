"""The verb `verify`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.arguments import checked
from citebench._support.files import user_path
from citebench._support.progress import progress
from citebench.data.datasets import open_dataset
from citebench.errors import CitebenchError, blame
from citebench.registry import registry
from citebench.runs.record import Result, results_folder, stored_results
from citebench.runs.runner import describe, open_task
from citebench.runs.search import FOLDER as SEARCHES
from citebench.runs.search import Search
from citebench.tasks import Metrics, Options, Task
from citebench.tasks.citations.base import CitationTask

_FROM_THE_DATA = (
    "task_version",
    "ranked_by",
    "fingerprint",
    "simulated",
    "years",
    "targets",
    "data_credit",
)
_TOLERANCE = 1e-9
# Records are sorted by task and data, so few are needed at once.
_TASKS_KEPT_OPEN = 2


@checked
def verify(
    folder: str | Path | None = None, data: Sequence[str | Path] = ()
) -> dict[Path, str | None]:
    """Score every stored result again from its data.

    Parameters
    ----------
    folder
        The results; by default `leaderboards` or, where there is none, `results`.
    data
        The paths of data sets that have no registered or imported name.

    Returns
    -------
    dict
        For the path of each record, its fault, or None if it is right.
    """
    root, verifier = results_folder(folder), Verifier(data)
    results = stored_results(root)
    faults: dict[Path, str | None] = dict.fromkeys(results)
    with progress("Verifying", len(results)) as bar:
        for path, result in results.items():
            try:
                with blame("Checking it failed"):
                    verifier.check(result)
                    _check_search(result, root)
                if path != result.path_in(root):
                    raise CitebenchError("The record does not match its file's name and place.")
            except CitebenchError as error:
                faults[path] = str(error).splitlines()[0]
            bar.advance()
    return faults


def _check_search(result: Result, folder: Path) -> None:
    """A result that says that it won a search must be the winner of the one in its folder."""
    if result.search is None:
        return
    search = Search.load(folder / SEARCHES / result.task / Path(result.search).name)
    search.require_winner(result)
    for name, value in search.labels().items():
        if getattr(result, name) != value:
            raise CitebenchError(
                f"Its {name} is {getattr(result, name)}, but its search has {value}."
            )


class Verifier:
    """Checks results against their data. `data` holds the paths of those sets that have no name."""

    def __init__(self, data: Sequence[str | Path]) -> None:
        self._paths = _by_name(data)
        self._opened = lru_cache(_TASKS_KEPT_OPEN)(self._open)

    def check(self, result: Result, model_task: str | None = None) -> Task:
        """Raise if a stored `result` is wrong. Returns its task, for a model of `model_task`."""
        options = Options(
            result.protocol,
            result.split,
            result.years.get("test"),
            result.years.get("horizon"),
            result.max_targets,
            result.data_facts.get("last_full_year"),
        )
        has_scored_year = "scored" in result.years
        problem, actual = self._opened(
            result.task, result.data, options, model_task, has_scored_year
        )
        for name, recorded in _from_the_data(result).items():
            if recorded != actual[name]:
                raise CitebenchError(
                    f"Its {name} is {recorded}, but the task and data give {actual[name]}."
                )
        changed = result.changed_settings
        if any(result.settings.get(name) != value for name, value in changed.items()):
            raise CitebenchError("Its changed_settings are not among its settings.")
        require_same_scores(result.metrics, problem.score(_checked_table(result, problem)))
        return problem

    def _open(
        self, task: str, data: str, options: Options, model_task: str | None, has_scored_year: bool
    ) -> tuple[Task, dict[str, Any]]:
        dataset = open_dataset(self._paths.get(data, data), holds=registry().task(task).holds)
        problem = open_task(task, dataset, options, model_task)
        if isinstance(problem, CitationTask) and options.split == "valid" and not has_scored_year:
            test = open_task(task, dataset, replace(options, split="test"), model_task)
            problem = _with_first_validation(test)
        return problem, _from_the_data(describe(task, problem, ""))


def require_same_scores(claimed: Metrics, found: Metrics) -> None:
    """Raise if the scores that a record has `claimed` are not those `found` in its predictions.

    It need not have the slices and metrics that its task has gained since the run.
    """
    for part, scores in claimed.items():
        for name, said in scores.items():
            if not _agree(said, true := found.get(part, {}).get(name)):
                raise CitebenchError(
                    f"Its {name} for {part} is {said}, but its predictions score {true}."
                )


def _agree(first: float | None, second: float | None) -> bool:
    """A record holds a value that is not finite as None."""
    known = [value for value in (first, second) if value is not None and math.isfinite(value)]
    if len(known) < 2:
        return not known
    return math.isclose(known[0], known[1], rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)


def _by_name(data: Sequence[str | Path]) -> dict[str, Path]:
    """Each path under the names that a record may have for it."""
    given = set(map(user_path, data))
    paths = {
        name: path
        for path in given
        for name in (path.resolve().name, path.stem, Path(path.name.removesuffix(".gz")).stem)
    }
    if len(set(paths.values())) < len(given):
        raise CitebenchError("Two of the paths have the same name. Verify with one at a time.")
    return paths


def _with_first_validation(test: Task) -> Task:
    """In a result of release 0.1.0, the `valid` split is the validation examples of the `test`."""
    assert isinstance(test, CitationTask)
    test.targets = sorted(test.training().valid, key=lambda examples: examples.year)
    return test


def _from_the_data(result: Result) -> dict[str, Any]:
    # Another release's reader may build the same corpus, and count what it dropped in another way.
    facts = {name: fact for name, fact in result.data_facts.items() if name != "dropped_citations"}
    return {name: getattr(result, name) for name in _FROM_THE_DATA} | {"data_facts": facts}


def _checked_table(result: Result, problem: Task) -> pl.DataFrame:
    """The stored table. It may lack a column that its task has gained since, but not the truth."""
    stored, truth = result.table(), problem.cached_truth
    table = problem.with_truth(stored.drop(set(truth.columns) - set(problem.key), strict=False))
    gained = set(truth.columns) - set(stored.columns)
    known = truth.drop(gained)
    if "truth" not in stored.columns or not stored.select(known.columns).equals(known):
        raise CitebenchError(
            "The truth or the slices beside its predictions are not those of the data."
        )
    return table.drop(gained)
