"""Turns the runs that a suite wants into jobs, opening each data set only once."""

import pickle
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from citebench.data.datasets import Dataset, open_dataset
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


class Planner:
    """Plans the jobs of one sweep, which run on a `device`."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._opened = cache(_open)
        self._pickled = cache(lambda holds, data: pickle.dumps(self._dataset(holds, data)))
        self._outline = cache(self._describe)

    def job(self, wanted: WantedRun) -> Job:
        """The job that does a `wanted` run."""
        experiment = wanted.experiment
        with blame("Planning it failed"):
            if experiment.tuned and task_type(experiment.task).ranking_metric() is None:
                raise CitebenchError(
                    "This task has no metric to choose by, so no grid. "
                    "Name the settings as variants."
                )
            configured = ConfiguredModel.of(experiment.task, experiment.model, wanted.settings)
            configured = replace(configured, runs_here=False)
            planned = self._outline(experiment.task, experiment.data, wanted.options).with_fields(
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
        )

    def pickled_data(self, experiment: Experiment) -> bytes:
        """The data set of an `experiment`, as jobs are sent it."""
        return self._pickled(registry().task(experiment.task).holds, experiment.data)

    def _dataset(self, holds: str, data: str) -> Dataset[Any]:
        if isinstance(found := self._opened(holds, data), CitebenchError):
            raise found
        return found

    def _describe(self, task: str, data: str, options: Options) -> Result:
        dataset = self._dataset(registry().task(task).holds, data)
        return describe(task, open_task(task, dataset, options), "")


def _open(holds: str, data: str) -> Dataset[Any] | CitebenchError:
    """A fault is returned, so that it is cached, and a download is not tried for every run."""
    try:
        return open_dataset(data, holds=holds)
    except CitebenchError as error:
        return error
