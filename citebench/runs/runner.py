"""The verbs `run` and `score`."""

import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from citebench import __version__
from citebench.datasets import Data
from citebench.errors import CitebenchError, ModelError, blame
from citebench.files import cache_dir, digest, require_writable, write_text
from citebench.model import Context
from citebench.pages.tables import spreadsheet
from citebench.registry import find, load, registry
from citebench.runs import environment
from citebench.runs.choice import Choice, shareable
from citebench.runs.record import Result
from citebench.tasks import Options, Task
from citebench.tasks.predictions import join_truth, read_predictions

# A killed run's process may take a moment to let go.
_LOCK_SECONDS = 2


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
    choice = Choice.of(task, model, settings)
    problem = open_task(task, data, task_options, choice.spec.task)
    planned = describe(task, problem, choice.name).with_fields(seed=seed, **choice.describe())
    result, table = execute(planned, problem, choice, device)
    if out is None:
        return result
    for exhibit in problem.exhibits(table).values():
        suffix, text = (".svg", exhibit) if isinstance(exhibit, str) else (".csv", spreadsheet(exhibit))
        write_text(result.path_in(Path(out)).with_suffix(suffix), text)
    return result.store(Path(out), table)


def score(task: str, predictions: str | Path | pl.DataFrame, data: Data = "demo", **options: Any) -> Result:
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
    return describe(task, problem, name).with_fields(metrics=problem.score(table), versions=environment.versions())


def task_type(task: str) -> type[Task]:
    return load(find("task", task, registry().tasks))


def open_task(task: str, data: Data, options: Options, model_task: str | None = None) -> Task:
    """A task on its data, for a model that was written for `model_task`."""
    problem = task_type(task)(data, options)
    problem.serve(model_task or task)
    return problem


def check_request(seed: int, device: str) -> None:
    """Catch now what would otherwise fail after the training."""
    if not 0 <= seed < 2**32:
        raise CitebenchError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise CitebenchError(f"Unknown device {device!r}. Use auto, cpu, cuda or cuda:N.")


def describe(task: str, problem: Task, model: str) -> Result:
    """A result with all that the task and its data decide."""
    return Result(
        task=task,
        data=problem.data_name,
        model=model,
        protocol=problem.options.protocol,
        split=problem.options.split,
        task_version=problem.version,
        ranked_by=problem.ranked_by,
        years=problem.years,
        targets=digest(problem.truth().select(problem.key).write_csv()),
        max_targets=problem.options.max_targets,
        fingerprint=problem.fingerprint,
        simulated=problem.simulated,
        data_facts=problem.data_facts,
        data_credit=problem.credit,
        remarks=problem.remarks,
    )


def execute(
    planned: Result, problem: Task, choice: Choice, device: str, digits: int | None = None
) -> tuple[Result, pl.DataFrame]:
    """Do the run that `planned` describes. With `digits`, the predictions are rounded before they are scored."""
    truth, training = problem.truth(), problem.training()
    with workdir([planned.key, device]) as folder:
        started = time.perf_counter()
        model = choice.fit(training, Context(planned.seed, device, folder))
        notes, fitted = model.notes, time.perf_counter()
        with choice.checking():
            answers = problem.ask(partial(choice.predict, model))
            seconds = {"fit": fitted - started + notes.earlier_seconds, "predict": time.perf_counter() - fitted}
            if digits:
                answers = answers.with_columns(pl.selectors.float().round_sig_figs(digits))
            table = join_truth(answers, truth, problem.key)
        with blame(f"Recording the notes of model {choice.name!r} failed", ModelError):
            result = planned.with_fields(
                pretrained=shareable(notes.pretrained),
                reduced_budget=notes.reduced_budget,
                details=shareable(notes.details),
                hardware=environment.hardware(notes.device),
            )
        return result.with_fields(
            metrics=problem.score(table),
            digits=digits,
            seconds={stage: round(value, 3) for stage, value in seconds.items()},
            training_cuts=len(getattr(training, "cuts_used", ())),
            versions=environment.versions(),
            peak_memory_mb=environment.peak_memory_mb(),
        ), table


@contextmanager
def workdir(identity: object) -> Iterator[Path]:
    """A folder for checkpoints, which one process holds at a time and success deletes."""
    folder = cache_dir() / "runs" / digest([identity, __version__])
    lock = FileLock(folder.with_suffix(".lock"), timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise CitebenchError("The same run is already going on in another process.") from None
    try:
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.release()
