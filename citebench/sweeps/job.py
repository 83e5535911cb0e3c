"""One run, with all that another process or machine needs to do it."""

import logging
import pickle
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from citebench.errors import CitebenchError
from citebench.files import atomic, cache_dir, digest
from citebench.processes import Children
from citebench.registry import source_file
from citebench.runs import Result, environment
from citebench.runs.choice import Choice
from citebench.runs.runner import execute, open_task
from citebench.tasks import Options

Outcome = tuple[Result, pl.DataFrame] | str
# The entry of `files` for a model's own file; no setting can have this name.
_MODEL = "the model"


@dataclass(frozen=True)
class Job:
    """`files` has, for each setting that names a file or folder, the contents by path from the folder above it."""

    planned: Result
    model: str
    settings: dict[str, Any]
    options: Options
    device: str
    digits: int | None
    paths: dict[str, Path]
    files: dict[str, dict[str, bytes]] = field(default_factory=dict)

    def packed(self) -> "Job":
        """The same for a machine that does not share this one's disk."""
        paths = self.paths | ({_MODEL: file} if (file := source_file(self.model)) else {})
        files = {
            name: {
                each.relative_to(path.parent).as_posix(): each.read_bytes()
                for each in (path, *path.rglob("*"))
                if each.is_file()
            }
            for name, path in ((name, path.resolve()) for name, path in paths.items())
        }
        return replace(self, files=files)

    def unpacked(self) -> "Job":
        places = {}
        for name, contents in self.files.items():
            folder = cache_dir() / "shipped" / digest([name, self.planned.configuration])
            for path, content in contents.items():
                if not (folder / path).is_file():
                    with atomic(folder / path) as scratch:
                        scratch.write_bytes(content)
                places[name] = str(folder / Path(path).parts[0])
        model = f"{places.pop(_MODEL)}:{self.model.rpartition(':')[2]}" if _MODEL in places else self.model
        return replace(self, model=model, settings=self.settings | places)


children = cache(Children)


def perform(job: Job, dataset: bytes, threads: int) -> Outcome:
    """Do a job in a child, so that its threads are limited, and a crash ends nothing else. A fault comes as text."""
    try:
        return children(threads).call(_in_child, (job, dataset))
    except CitebenchError as error:
        return str(error)


def _in_child(work: tuple[Job, bytes]) -> Outcome:
    job, planned = work[0].unpacked(), work[0].planned
    logging.getLogger("citebench").setLevel(logging.WARNING)
    environment.forget_peak_memory()
    choice = Choice.of(planned.task, job.model, job.settings)
    problem = open_task(planned.task, pickle.loads(work[1]), job.options, choice.spec.task)
    if (choice.spec.version, problem.version) != (planned.model_version, planned.task_version):
        raise CitebenchError("The worker has another version of this model or task. Install the same on all machines.")
    return execute(planned, problem, choice, job.device, job.digits)
