"""One run, with all that another process or machine needs to do it."""

import hashlib
import logging
import pickle
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.files import atomic, cache_dir
from citebench._support.processes import WorkerPool
from citebench.errors import CitebenchError
from citebench.registry import source_file
from citebench.runs import Result, environment
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import execute, open_task
from citebench.tasks import Options

Outcome = tuple[Result, pl.DataFrame] | str
# The entry among packed files for a model's own file; no setting can have this name.
_MODEL = "the model"


@dataclass(frozen=True)
class Job:
    """`paths` has the file or folder that each setting names."""

    planned: Result
    model: str
    settings: dict[str, Any]
    options: Options
    device: str
    digits: int | None
    paths: dict[str, Path]

    def pack(self) -> bytes:
        """Those files, and the model's own, for a machine that does not share this one's disk."""
        paths = self.paths | ({_MODEL: file} if (file := source_file(self.model)) else {})
        contents = {
            name: {
                each.relative_to(path.parent).as_posix(): each.read_bytes()
                for each in (path, *path.rglob("*"))
                if each.is_file()
            }
            for name, path in ((name, path.resolve()) for name, path in paths.items())
        }
        return pickle.dumps(contents)

    def unpack(self, files: bytes) -> "Job":
        """The same job, on copies of the files in this machine's cache."""
        places, folder = {}, cache_dir() / "shipped" / hashlib.sha256(files).hexdigest()[:16]
        for number, (name, contents) in enumerate(pickle.loads(files).items()):
            for path, content in contents.items():
                if not (copy := folder / str(number) / path).is_file():
                    with atomic(copy) as scratch:
                        scratch.write_bytes(content)
                places[name] = str(folder / str(number) / Path(path).parts[0])
        model = (
            f"{places.pop(_MODEL)}:{self.model.rpartition(':')[2]}"
            if _MODEL in places
            else self.model
        )
        return replace(self, model=model, settings=self.settings | places)


def perform(children: WorkerPool, job: Job, dataset: bytes) -> Outcome:
    """Do a job in a child, so that its threads are limited, and a crash ends nothing else. A fault comes as text."""
    try:
        return children.call(_in_child, (job, dataset))
    except CitebenchError as error:
        return str(error)


_children_of_a_worker = cache(WorkerPool)


def perform_on_worker(job: Job, dataset: bytes, files: bytes, threads: int) -> Outcome:
    return perform(_children_of_a_worker(threads), job.unpack(files), dataset)


def _in_child(work: tuple[Job, bytes]) -> Outcome:
    job, planned = work[0], work[0].planned
    logging.getLogger("citebench").setLevel(logging.WARNING)
    environment.forget_peak_memory()
    choice = ConfiguredModel.of(planned.task, job.model, job.settings)
    problem = open_task(planned.task, pickle.loads(work[1]), job.options, choice.spec.task)
    # Copies of shipped files have other paths, and so another configuration.
    changed = (
        job.paths == choice.named_files()
        and choice.describe()["configuration"] != planned.configuration
    )
    if changed or (choice.spec.version, problem.version) != (
        planned.model_version,
        planned.task_version,
    ):
        raise CitebenchError(
            "The model, or a file that it names, changed during the sweep, or differs on the worker."
        )
    return execute(planned, problem, choice, job.device, job.digits)
