"""The verbs `run` and `score`."""

import hashlib
import os
import re
import shutil
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from citebench import __version__
from citebench.datasets import Data
from citebench.errors import CitebenchError, ModelError
from citebench.files import cache_dir, digest
from citebench.model import Context, Model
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
    task_options = Options(**options)
    _check_request(seed, device, out)
    model_type = load(spec)
    if not (isinstance(model_type, type) and issubclass(model_type, Model)):
        raise CitebenchError(f"{spec.target} is not a subclass of citebench.Model.")
    parsed = model_type.Settings.parse(settings or {})
    values, model = parsed.model_dump(mode="json"), parsed.model_name(model)
    files = [
        hashlib.sha256(value.read_bytes()).hexdigest()
        for _, value in parsed
        if isinstance(value, Path) and value.is_file()
    ]

    problem: Task = load(task_spec)(data, task_options)
    problem.serve(spec.task)
    truth, training = problem.truth(), problem.training()
    result = _describe(task, problem, truth, model)
    key = digest([result.comparison_key, model, spec.version, values, seed, *files])
    with _workdir(digest([key, __version__, device])) as workdir:
        with _blame(model, "fit"):
            started = time.perf_counter()
            instance = model_type(parsed, Context(seed, device, workdir))
            instance.fit(training)
            fitted = time.perf_counter()
        with _blame(model, "predict"):
            answers = [instance.predict(query) for query in problem.queries()]
            finished = time.perf_counter()
        table = _checked(model, answers, truth, problem)

        notes = instance.notes
        fields = {
            "seed": seed,
            "metrics": problem.score(table),
            "seconds": {
                "fit": round(fitted - started + notes.earlier_seconds, 3),
                "predict": round(finished - fitted, 3),
            },
            "model_version": spec.version,
            "model_kind": spec.kind,
            "settings": _without_paths(values),
            "changed_settings": _without_paths(parsed.model_dump(mode="json", exclude_defaults=True)),
            "training_cuts": len(getattr(training, "cuts_used", ())),
            "pretrained": _without_paths(notes.pretrained),
            "reduced_budget": notes.reduced_budget,
            "details": _without_paths(notes.details),
            "hardware": environment.hardware(notes.device),
            "versions": environment.versions(),
            "peak_memory_mb": environment.peak_memory_mb(),
        }
        result = result.model_copy(update=fields)
        return result if out is None else result.store(Path(out), key, table)


def score(task: str, predictions: str | Path | pl.DataFrame, data: Data = "demo", **options: Any) -> Result:
    """Score predictions made elsewhere, with the `options` of `run`. Nothing is stored."""
    problem: Task = load(find("task", task, registry().tasks))(data, Options(**options))
    truth = problem.truth()
    table = join_truth(read_predictions(predictions, problem.key), truth, problem.key)
    name = "predictions" if isinstance(predictions, pl.DataFrame) else Path(predictions).name
    fields = {"metrics": problem.score(table), "versions": environment.versions()}
    return _describe(task, problem, truth, name).model_copy(update=fields)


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


@contextmanager
def _blame(model: str, stage: str) -> Iterator[None]:
    try:
        yield
    except CitebenchError:
        raise
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise ModelError(
            f"Model {model!r} failed in {stage} with {type(error).__name__}: {error} "
            f"({Path(place.filename).name}, line {place.lineno})"
        ) from error


def _checked(model: str, answers: list[Any], truth: pl.DataFrame, problem: Task) -> pl.DataFrame:
    for answer in answers:
        if not isinstance(answer, pl.DataFrame):
            raise ModelError(f"Model {model!r} returned {type(answer).__name__}. Return query.answer(predictions).")
    try:
        return join_truth(pl.concat(map(problem.convert, answers)), truth, problem.key)
    except CitebenchError as error:
        raise ModelError(f"Model {model!r} cannot be scored. {error}") from error


def _without_paths(value: Any) -> Any:
    """Records get shared, so a path in a setting is cut to its last part."""
    if isinstance(value, dict):
        return {name: _without_paths(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
