"""Turns the runs that a suite wants into jobs, opening each data set only once."""

import pickle
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple
from uuid import uuid4

from citebench._support.files import digest
from citebench.data.datasets import Dataset, mapped, open_dataset
from citebench.errors import CitebenchError, blame
from citebench.registry import registry
from citebench.runs import Result
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import describe, open_task, task_type
from citebench.sweeps.job import Job
from citebench.sweeps.suite import Experiment
from citebench.tasks import Options


@dataclass(frozen=True)
class WantedRun:
    """One run of an `experiment`, with its `settings`, `seed` and `options`.

    The winner of a grid has the number of `trials` that it won.
    """

    experiment: Experiment
    settings: dict[str, Any]
    seed: int
    options: Options
    trials: int | None = None

    def __str__(self) -> str:
        experiment, defaults = self.experiment, vars(Options())
        options = {
            name: value for name, value in vars(self.options).items() if value != defaults[name]
        }
        details = "".join(f", {name}={value}" for name, value in (self.settings | options).items())
        variant = f" ({experiment.variant})" if experiment.variant else ""
        where = f"{experiment.task}, {experiment.data}"
        return f"{experiment.model}{variant} on {where}{details}, seed {self.seed}"


class _Source(NamedTuple):
    """The arguments of `open_dataset`."""

    data: str
    last_full_year: int | None
    holds: str

    def open(self) -> Dataset[Any]:
        return open_dataset(self.data, self.last_full_year, holds=self.holds)


class Planner:
    """Plans the jobs of one sweep, which run on a `device`, on this machine if `is_local`."""

    def __init__(self, device: str, *, is_local: bool) -> None:
        self._device = device
        self._is_local = is_local
        # The workers of a cluster outlive a sweep, and must not take its data for the next one's.
        self._token = uuid4().hex
        self._opened = cache(_open)
        self._opener = cache(self._pickle_opener)
        self._outline = cache(self._describe)

    def job(self, wanted: WantedRun) -> Job:
        """The job that does a `wanted` run."""
        experiment = wanted.experiment
        with blame("Planning it failed"):
            source = _source_of(wanted)
            if experiment.tuned and task_type(experiment.task).ranking_metric() is None:
                raise CitebenchError(
                    "This task has no metric to choose by, so no grid. "
                    "Name the settings as variants."
                )
            configured = ConfiguredModel.of(experiment.task, experiment.model, wanted.settings)
            configured = replace(configured, runs_here=False)
            planned = self._outline(experiment.task, source, wanted.options).with_fields(
                model=configured.name,
                seed=wanted.seed,
                variant=experiment.variant,
                trials=wanted.trials,
                **configured.describe(),
            )
        named = configured.paths_by_text
        # A path is sent as the model has it, so that a copy on another machine can take its place.
        settings = wanted.settings | configured.settings.model_dump(mode="json", include=set(named))
        paths = {text: path for each in named.values() for text, path in each.items()}
        return Job(
            planned,
            experiment.model,
            settings,
            wanted.options,
            self._device,
            experiment.digits,
            paths,
            digest([self._token, source]),
        )

    def opener(self, wanted: WantedRun) -> bytes:
        """A pickled function that gives a worker the data set of a `wanted` run."""
        return self._opener(_source_of(wanted))

    def _pickle_opener(self, source: _Source) -> bytes:
        dataset = self._dataset(source)
        if self._is_local and mapped.stored_fingerprint(dataset.corpus):
            return pickle.dumps(source.open)  # each worker maps the same file
        return pickle.dumps(partial(open_dataset, dataset))

    def _dataset(self, source: _Source) -> Dataset[Any]:
        if isinstance(found := self._opened(source), CitebenchError):
            raise found
        return found

    def _describe(self, task: str, source: _Source, options: Options) -> Result:
        return describe(task, open_task(task, self._dataset(source), options), "")


def _source_of(wanted: WantedRun) -> _Source:
    holds = registry().task(wanted.experiment.task).holds
    return _Source(wanted.experiment.data, wanted.options.last_full_year, holds)


def _open(source: _Source) -> Dataset[Any] | CitebenchError:
    """A fault is returned, so that it is cached, and a download is not tried for every run."""
    try:
        return source.open()
    except CitebenchError as error:
        return error
