"""The verbs `run` and `score`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.files import require_writable, write_text
from citebench.data.datasets import Data
from citebench.errors import CitebenchError
from citebench.reports.exhibits import exhibit_file
from citebench.runs import environment
from citebench.runs.configured import ConfiguredModel
from citebench.runs.record import Result
from citebench.runs.runner import check_request, describe, execute, open_task
from citebench.tasks import Options
from citebench.tasks.predictions import join_truth, read_predictions


def run(
    task: str,
    model: str,
    data: Data = "demo",
    *,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    device: str = "auto",
    out: str | Path | None = "results",
    **options: Any,
) -> Result:
    """Fit a model, score its predictions, and store both under `out` (None stores nothing).

    `options` are `protocol`, `split`, `test_year`, `horizon`, `max_targets` and `last_full_year`.
    An interrupted run resumes when it is called again with the same arguments.
    """
    task_options = Options.parse(options)
    check_request(seed, device)
    if out is not None:
        require_writable(Path(out), "results")
    choice = ConfiguredModel.of(task, model, settings)
    problem = open_task(task, data, task_options, choice.spec.task)
    planned = describe(task, problem, choice.name).with_fields(seed=seed, **choice.describe())
    result, table = execute(planned, problem, choice, device)
    if out is None:
        return result
    for exhibit in problem.exhibits(table).values():
        suffix, text = exhibit_file(exhibit)
        write_text(result.path_in(Path(out)).with_suffix(suffix), text)
    return result.store(Path(out), table)


def score(
    task: str, predictions: str | Path | pl.DataFrame, data: Data = "demo", **options: Any
) -> Result:
    """Score predictions made elsewhere, with the `options` of `run`. Nothing is stored."""
    problem = open_task(task, data, Options.parse(options))
    given, truth = read_predictions(predictions, problem.key), problem.truth()
    try:
        table = join_truth(problem.convert(given), truth, problem.key)
    except CitebenchError as error:
        years = "".join(f", {name} {value}" for name, value in problem.years.items())
        raise CitebenchError(
            f"{error} (Scoring the {problem.options.split} split of {problem.data_name!r}{years}.)"
        ) from error
    name = "predictions" if isinstance(predictions, pl.DataFrame) else Path(predictions).name
    return describe(task, problem, name).with_fields(
        metrics=problem.score(table), versions=environment.versions()
    )
