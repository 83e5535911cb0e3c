"""The verbs `run` and `score`."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from citebench import __version__
from citebench.datasets import Data
from citebench.errors import CitebenchError, ModelError, blame
from citebench.files import cache_dir, digest, identity
from citebench.hooks import ModelSpec
from citebench.model import Context, Model, Settings
from citebench.registry import find, load, registry
from citebench.runs import environment
from citebench.runs.predictions import join_truth, read_predictions
from citebench.runs.record import Result
from citebench.tasks import Options, Task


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
    task_spec = find("task", task, registry().tasks)
    spec = registry().model(task, model)
    task_options = Options.parse(options)
    _check_request(seed, device, out)
    model_type = load(spec)
    if not (
        isinstance(model_type, type) and issubclass(model_type, Model) and issubclass(model_type.Settings, Settings)
    ):
        raise CitebenchError(f"{spec.target} must subclass citebench.Model, and its Settings citebench.Settings.")
    parsed = model_type.Settings.parse(settings or {})
    model = parsed.model_name(model)

    problem: Task = load(task_spec)(data, task_options)
    problem.serve(spec.task)
    truth, training = problem.truth(), problem.training()
    result = _describe(task, problem, truth, model).with_fields(seed=seed, **_describe_model(spec, parsed))
    key = digest([result.comparison_key, model, result.configuration, result.max_targets, seed])
    # Whatever a model prints is progress, not a result.
    with _workdir(digest([key, __version__, device])) as workdir, redirect_stdout(sys.stderr):
        with blame(f"Model {model!r} failed in fit", ModelError):
            started = time.perf_counter()
            instance = model_type(parsed, Context(seed, device, workdir))
            notes = instance.notes
            notes.pretrained = "checkpoint that its plugin does not name" if spec.pretrained else None
            instance.fit(training)
            fitted = time.perf_counter()
        with blame(f"Model {model!r} failed in predict", ModelError):
            answers = [instance.predict(query) for query in problem.queries()]
            seconds = {"fit": fitted - started + notes.earlier_seconds, "predict": time.perf_counter() - fitted}
        table = _checked(model, answers, truth, problem)
        with blame(f"Recording the notes of model {model!r} failed", ModelError):
            result = result.with_fields(
                pretrained=_shareable(notes.pretrained),
                reduced_budget=notes.reduced_budget,
                details=_shareable(notes.details),
                hardware=environment.hardware(notes.device),
            )
        result = result.with_fields(
            metrics=problem.score(table),
            seconds={stage: round(value, 3) for stage, value in seconds.items()},
            training_cuts=len(getattr(training, "cuts_used", ())),
            versions=environment.versions(),
            peak_memory_mb=environment.peak_memory_mb(),
        )
        return result if out is None else result.store(Path(out), key, table)


def score(task: str, predictions: str | Path | pl.DataFrame, data: Data = "demo", **options: Any) -> Result:
    """Score predictions made elsewhere, with the `options` of `run`. Nothing is stored."""
    problem: Task = load(find("task", task, registry().tasks))(data, Options.parse(options))
    truth = problem.truth()
    given = read_predictions(predictions, problem.key)
    try:
        table = join_truth(given, truth, problem.key)
    except CitebenchError as error:
        years = ", ".join(f"{name} {value}" for name, value in problem.years.items())
        raise CitebenchError(
            f"{error} (Scoring the {problem.options.split} split of {problem.data_name!r}: {years}.)"
        ) from error
    name = "predictions" if isinstance(predictions, pl.DataFrame) else Path(predictions).name
    return _describe(task, problem, truth, name).with_fields(
        metrics=problem.score(table), versions=environment.versions()
    )


def _check_request(seed: int, device: str, out: str | Path | None) -> None:
    """Catch now what would otherwise fail after the training."""
    if not 0 <= seed < 2**32:
        raise CitebenchError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise CitebenchError(f"Unknown device {device!r}. Use auto, cpu, cuda or cuda:N.")
    if out is not None:
        nearest = next(path for path in (Path(out), *Path(out).absolute().parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise CitebenchError(f"Cannot store results in {out}: {nearest} is not a folder that can be written to.")


def _describe(task: str, problem: Task, truth: pl.DataFrame, model: str) -> Result:
    return Result(
        task=task,
        data=problem.data_name,
        model=model,
        protocol=problem.options.protocol,
        split=problem.options.split,
        task_version=problem.version,
        ranked_by=problem.ranked_by,
        years=problem.years,
        targets=digest(truth.select(problem.key).write_csv()),
        max_targets=problem.options.max_targets,
        fingerprint=problem.fingerprint,
        simulated=problem.simulated,
        data_facts=problem.data_facts,
        remarks=problem.remarks,
    )


@contextmanager
def _workdir(name: str) -> Iterator[Path]:
    """A folder for checkpoints, which one process holds at a time and success deletes."""
    folder = cache_dir() / "runs" / name
    lock = FileLock(folder.with_suffix(".lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise CitebenchError("The same run is already going on in another process.") from None
    try:
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.release()


def _checked(model: str, answers: list[Any], truth: pl.DataFrame, problem: Task) -> pl.DataFrame:
    for answer in answers:
        if not isinstance(answer, pl.DataFrame):
            raise ModelError(f"Model {model!r} returned {type(answer).__name__}. Return query.answer(predictions).")
    try:
        return join_truth(pl.concat(map(problem.convert, answers), how="vertical_relaxed"), truth, problem.key)
    except (CitebenchError, pl.exceptions.PolarsError) as error:
        raise ModelError(f"Model {model!r} cannot be scored. {str(error).splitlines()[0]}") from error


def _describe_model(spec: ModelSpec, settings: Settings) -> dict[str, Any]:
    values = settings.model_dump(mode="json")
    named_files = {name: identity(value) for name, value in values.items() if isinstance(value, str)}
    return {
        "model_version": spec.version,
        "model_kind": spec.kind,
        "configuration": digest([spec.version, values, named_files]),
        "settings": _shareable(values),
        "changed_settings": _shareable(settings.model_dump(mode="json", exclude_defaults=True)),
    }


def _shareable(value: Any) -> Any:
    """Plain values for JSON. Records get shared, so a path is cut to its last part."""
    if isinstance(value, dict):
        return {name: _shareable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shareable(item) for item in value]
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
