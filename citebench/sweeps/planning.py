"""Turns the runs that are wanted into jobs, opening each data set only once."""

import pickle
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple, get_args
from uuid import uuid4

from citebench.data.datasets import Dataset, mapped, open_dataset
from citebench.errors import CitebenchError, blame
from citebench.hooks import Need
from citebench.registry import registry
from citebench.runs import Result
from citebench.runs.configured import ConfiguredModel, ModelChoice
from citebench.runs.runner import describe, open_task, plan
from citebench.sweeps.job import Job
from citebench.tasks import Options


@dataclass(frozen=True)
class WantedRun:
    """One run of a `model` on a `task` and `data`, with its `settings`, `seed` and `options`.

    Attributes
    ----------
    digits
        How many significant digits its predictions keep.
    labels
        Further fields of its result, such as `variant` and `trials`.
    """

    task: str
    data: str | Dataset[Any]
    model: ModelChoice
    settings: dict[str, Any]
    seed: int
    options: Options
    digits: int | None = None
    labels: dict[str, Any] = field(default_factory=dict)

    @property
    def data_name(self) -> str:
        """The data as the user named it."""
        return self.data if isinstance(self.data, str) else self.data.name

    def __str__(self) -> str:
        defaults = vars(Options())
        options = {
            name: value for name, value in vars(self.options).items() if value != defaults[name]
        }
        details = "".join(f", {name}={value}" for name, value in (self.settings | options).items())
        model = self.model if isinstance(self.model, str) else self.model.__name__
        if variant := self.labels.get("variant"):
            model += f" ({variant})"
        return f"{model} on {self.task}, {self.data_name}{details}, seed {self.seed}"


class _Source(NamedTuple):
    """The arguments of `open_dataset`."""

    data: str | Dataset[Any]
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
        self._data_key = cache(lambda source: uuid4().hex)
        self._opened = cache(_open)
        self._opener = cache(self._pickle_opener)
        self._outline = cache(self._describe)

    def job(self, wanted: WantedRun) -> Job:
        """The job that does a `wanted` run."""
        with blame("Planning it failed"):
            source = _source_of(wanted)
            configured = configured_model(wanted.task, wanted.model, wanted.settings)
            outline, provided = self._outline(wanted.task, source, wanted.options)
            planned = plan(
                outline, provided.__contains__, configured, seed=wanted.seed, **wanted.labels
            )
        named = configured.paths_by_text
        # A path is sent as the model has it, so that a copy on another machine can take its place.
        settings = wanted.settings | configured.settings.model_dump(mode="json", include=set(named))
        paths = {text: path for each in named.values() for text, path in each.items()}
        return Job(
            planned,
            wanted.model,
            settings,
            wanted.options,
            self._device,
            wanted.digits,
            paths,
            self._data_key(source),
        )

    def opener(self, wanted: WantedRun) -> bytes:
        """A pickled function that gives a worker the data set of a `wanted` run."""
        return self._opener(_source_of(wanted))

    def dataset(self, wanted: WantedRun) -> Dataset[Any]:
        """The data set of a `wanted` run."""
        return self._dataset(_source_of(wanted))

    def _pickle_opener(self, source: _Source) -> bytes:
        dataset = self._dataset(source)
        has_name = isinstance(source.data, str)
        if self._is_local and has_name and mapped.stored_fingerprint(dataset.corpus):
            return pickle.dumps(source.open)  # each worker maps the same file
        return pickle.dumps(partial(open_dataset, dataset))

    def _dataset(self, source: _Source) -> Dataset[Any]:
        if isinstance(found := self._opened(source), CitebenchError):
            raise found
        return found

    def _describe(self, task: str, source: _Source, options: Options) -> tuple[Result, set[Need]]:
        """The task's part of a result, and the needs that its data meets. The task is not kept."""
        problem = open_task(task, self._dataset(source), options)
        return describe(task, problem, ""), set(filter(problem.provides, get_args(Need)))


def configured_model(task: str, model: ModelChoice, settings: dict[str, Any]) -> ConfiguredModel:
    """A `model` for a `task` with its `settings`, as the process that runs it will find it."""
    configured = ConfiguredModel.of(task, model, settings)
    return replace(configured, runs_here=not isinstance(model, str))


def _source_of(wanted: WantedRun) -> _Source:
    return _Source(wanted.data, wanted.options.last_full_year, registry().task(wanted.task).holds)


def _open(source: _Source) -> Dataset[Any] | CitebenchError:
    """A fault is returned, so that it is cached, and a download is not tried for every run."""
    try:
        return source.open()
    except CitebenchError as error:
        return error
