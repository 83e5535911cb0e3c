"""One run, with all that another process or machine needs to do it."""

import hashlib
import logging
import pickle
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from citebench._support.files import atomic, cache_dir
from citebench._support.processes import WorkerPool
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.registry import source_file
from citebench.runs import Result, environment
from citebench.runs.configured import ConfiguredModel, ModelChoice, with_texts_replaced
from citebench.runs.runner import execute, open_task
from citebench.tasks import Options

# A result that holds its predictions, or why there is none.
Outcome = Result | CitebenchError
# The entry among packed files for a model's own file. No path is empty.
_MODEL = ""


@dataclass(frozen=True)
class Job:
    """The `planned` run of a `model` with `settings`, under a task's `options`.

    Attributes
    ----------
    device, digits
        Where it runs, and how its predictions are rounded.
    paths
        Each file or folder that the settings name, under the text that names it.
    data_key
        The same for all jobs on one opened data set, and for no others.
    """

    planned: Result
    model: ModelChoice
    settings: dict[str, Any]
    options: Options
    device: str
    digits: int | None
    paths: dict[str, Path]
    data_key: str

    def pack(self) -> bytes:
        """Those files, and the model's own, for a machine that does not share this one's disk."""
        paths = dict(self.paths)
        if isinstance(self.model, str) and (file := source_file(self.model)):
            paths[_MODEL] = file
        return pickle.dumps({text: (path.name, _contents(path)) for text, path in paths.items()})

    def unpack(self, files: bytes) -> "Job":
        """The same job, on copies of the packed `files` in this machine's cache."""
        folder = cache_dir() / "shipped" / hashlib.sha256(files).hexdigest()
        copies = {}
        for number, (text, (name, contents)) in enumerate(pickle.loads(files).items()):
            top = folder / str(number) / name
            copies[text] = str(top)
            for path, content in contents.items():
                if not (top / path).is_file():
                    with atomic(top / path) as scratch:
                        scratch.write_bytes(content)
        model = self.model
        if _MODEL in copies:
            model = f"{copies.pop(_MODEL)}:{str(model).rpartition(':')[2]}"
        return replace(self, model=model, settings=with_texts_replaced(self.settings, copies))


def _contents(top: Path) -> dict[str, bytes]:
    """The bytes of a file, or of each file in a folder, by the path from `top`."""
    files = [path for path in (top, *top.rglob("*")) if path.is_file()]
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}


def perform(workers: WorkerPool, job: Job, opener: bytes) -> Outcome:
    """Do a `job` in one of the `workers`, where its threads are limited and a crash ends no other.

    The `opener` is a pickled function that gives the job's data set. A worker keeps its last data
    set, so it is sent the opener only if it needs another.
    """
    try:
        outcome = workers.call(_on_kept_data, job)
        return outcome or workers.call(_on_new_data, (job, opener))
    except CitebenchError as error:
        return error


def perform_here(job: Job, dataset: Dataset[Any]) -> Outcome:
    """Do a `job` on its `dataset` in this process, which alone knows a class from a notebook."""
    try:
        return _run(job, dataset)
    except CitebenchError as error:
        return error


_workers_of_a_node = cache(WorkerPool)


def perform_on_node(job: Job, opener: bytes, files: bytes, threads: int) -> Outcome:
    """On a cluster: `perform` a `job` with its `opener` and packed `files`, on some `threads`."""
    return perform(_workers_of_a_node(threads), job.unpack(files), opener)


# In a worker: the data set of its last job, under that job's `data_key`.
_kept: dict[str, Dataset[Any]] = {}


def _on_new_data(work: tuple[Job, bytes]) -> Result:
    job, opener = work
    logging.getLogger("citebench").setLevel(logging.WARNING)
    _kept.clear()
    _kept[job.data_key] = pickle.loads(opener)()
    return _run(job, _kept[job.data_key])


def _on_kept_data(job: Job) -> Result | None:
    return _run(job, _kept[job.data_key]) if job.data_key in _kept else None


def _run(job: Job, dataset: Dataset[Any]) -> Result:
    planned = job.planned
    environment.forget_peak_memory()
    configured = ConfiguredModel.of(planned.task, job.model, job.settings)
    problem = open_task(planned.task, dataset, job.options, configured.spec.task)
    if problem.fingerprint != planned.fingerprint:
        raise CitebenchError(f"The data set {dataset.name!r} changed during the sweep.")
    if configured.configuration != planned.configuration or problem.version != planned.task_version:
        raise CitebenchError(
            "The model, or a file that it names, changed during the sweep, "
            "or differs on the worker."
        )
    return execute(planned, problem, configured, job.device, digits=job.digits)
