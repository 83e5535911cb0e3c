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
from citebench.errors import CitebenchError
from citebench.registry import source_file
from citebench.runs import Result, environment
from citebench.runs.configured import ConfiguredModel, with_texts_replaced
from citebench.runs.runner import execute, open_task
from citebench.tasks import Options

# A result that holds its predictions, or the cause of a failure.
Outcome = Result | str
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
    """

    planned: Result
    model: str
    settings: dict[str, Any]
    options: Options
    device: str
    digits: int | None
    paths: dict[str, Path]

    def pack(self) -> bytes:
        """Those files, and the model's own, for a machine that does not share this one's disk."""
        paths = dict(self.paths)
        if file := source_file(self.model):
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
            model = f"{copies.pop(_MODEL)}:{model.rpartition(':')[2]}"
        return replace(self, model=model, settings=with_texts_replaced(self.settings, copies))


def _contents(top: Path) -> dict[str, bytes]:
    """The bytes of a file, or of each file in a folder, by the path from `top`."""
    files = [path for path in (top, *top.rglob("*")) if path.is_file()]
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}


def perform(workers: WorkerPool, job: Job, dataset: bytes) -> Outcome:
    """Do a `job` on its pickled `dataset` in one of the `workers`.

    There its threads are limited, and a crash ends nothing else.
    """
    try:
        return workers.call(_in_worker, (job, dataset))
    except CitebenchError as error:
        return str(error)


_workers_of_a_node = cache(WorkerPool)


def perform_on_node(job: Job, dataset: bytes, files: bytes, threads: int) -> Outcome:
    """On a cluster: `perform` a `job` on its `dataset` and packed `files`, with some `threads`."""
    return perform(_workers_of_a_node(threads), job.unpack(files), dataset)


def _in_worker(work: tuple[Job, bytes]) -> Outcome:
    job, dataset = work
    planned = job.planned
    logging.getLogger("citebench").setLevel(logging.WARNING)
    environment.forget_peak_memory()
    configured = ConfiguredModel.of(planned.task, job.model, job.settings)
    problem = open_task(planned.task, pickle.loads(dataset), job.options, configured.spec.task)
    if configured.configuration != planned.configuration or problem.version != planned.task_version:
        raise CitebenchError(
            "The model, or a file that it names, changed during the sweep, "
            "or differs on the worker."
        )
    return execute(planned, problem, configured, job.device, digits=job.digits)
