"""The verbs `run` and `score`."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from citebench import __version__
from citebench._support.files import cache_dir, digest
from citebench.data.datasets import Data
from citebench.errors import CitebenchError, ModelError, blame
from citebench.model import Context
from citebench.registry import find, load, registry
from citebench.runs import environment
from citebench.runs.configured import ConfiguredModel, shareable
from citebench.runs.record import Result
from citebench.tasks import Options, Task
from citebench.tasks.predictions import join_truth

# A killed run's process may take a moment to let go.
_LOCK_SECONDS = 2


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
    planned: Result, problem: Task, choice: ConfiguredModel, device: str, digits: int | None = None
) -> tuple[Result, pl.DataFrame]:
    """Do the run that `planned` describes. With `digits`, the predictions are rounded before they are scored."""
    truth, training = problem.truth(), problem.training()
    with workdir([planned.key, device]) as folder:
        started = time.perf_counter()
        model = choice.fit(training, Context(planned.seed, device, folder))
        notes, fitted = model.notes, time.perf_counter()
        with choice.checking():
            answers = problem.ask(partial(choice.predict, model))
            seconds = {
                "fit": fitted - started + notes.earlier_seconds,
                "predict": time.perf_counter() - fitted,
            }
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
