"""The verb `plugin check`: what must hold for every model, one small check for each rule."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from unittest import SkipTest
from unittest.mock import patch

import numpy as np
import polars as pl

from citebench._support.files import imports_dir
from citebench.errors import CitebenchError, ModelError, unknown_name
from citebench.model import Context, Model
from citebench.registry import find, registry, source_file
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import open_task
from citebench.tasks import Task
from citebench.tasks.predictions import SCORED, join_truth
from citebench.testing.scenarios import SCENARIOS

# Sums in another order round differently, and that is no dependence.
_ROUNDING = 1e-4


class Trial:
    """A model on the small data of one task. The first fit is shared by all checks."""

    def __init__(self, task: str, model: str, settings: Mapping[str, object]) -> None:
        self.task, self._model, self._settings = task, model, settings
        self.scenario = SCENARIOS[find("task", task, registry().tasks).holds]

    @cached_property
    def choice(self) -> ConfiguredModel:
        quick = ConfiguredModel.of(self.task, self._model, self._settings).settings.QUICK
        return ConfiguredModel.of(self.task, self._model, quick | dict(self._settings))

    @cached_property
    def first(self) -> tuple[Task, Model, pl.DataFrame]:
        return self.run(self.scenario.data())

    @cached_property
    def second(self) -> pl.DataFrame:
        return self.run(self.scenario.data())[2]

    def run(self, data: Any) -> tuple[Task, Model, pl.DataFrame]:
        problem = open_task(self.task, data, self.scenario.options)
        model = self.choice.fit(problem.training(), Context(device="cpu"))
        return problem, model, self.predict(problem, model)

    def predict(
        self, problem: Task, model: Model, change: Callable[[Any], Any] = lambda query: query
    ) -> pl.DataFrame:
        with self.choice.checking():
            answers = problem.ask(lambda query: self.choice.predict(model, change(query)))
            return join_truth(answers, problem.truth(), problem.key).select(
                *problem.key, pl.col(SCORED)
            )

    def require_same(self, other: pl.DataFrame, fault: str, rounding: float = 0.0) -> None:
        problem, _, first = self.first
        other = other.sort(problem.key)
        first = first.join(other, on=problem.key, how="semi").sort(problem.key)
        ours, theirs = (
            table.select(pl.col(SCORED)).to_numpy(writable=True) for table in (first, other)
        )
        if problem.ranked_by is None:
            # Clusters are the same under any names, so each is named by its first paper.
            for clusters in (
                table[:, first.drop(problem.key).columns.index("prediction")]
                for table in (ours, theirs)
            ):
                clusters[:] = (clusters[:, None] == clusters).argmax(axis=1)
        same = np.isclose(
            ours, theirs, rtol=rounding, atol=rounding * np.abs(ours).max(axis=0).clip(max=1)
        )
        if differing := (~same.all(axis=1)).sum():
            raise ModelError(f"{fault}: {differing} of {first.height} differ.")


def complete(trial: Trial) -> None:
    """There is exactly one finite prediction for each target."""
    _ = trial.first


def repeatable(trial: Trial) -> None:
    """The same seed gives the same predictions."""
    trial.require_same(trial.second, "A second fit with the same seed gives other predictions")


def order(trial: Trial) -> None:
    """No prediction depends on the order of the targets."""
    problem, model, _ = trial.first
    trial.require_same(
        trial.predict(problem, model, trial.scenario.reordered),
        "Targets in another order get other predictions",
        _ROUNDING,
    )


def future(trial: Trial) -> None:
    """No prediction depends on anything after the cut."""
    if trial.scenario.future is None:
        raise SkipTest("the task has no future")
    data, unmoved = trial.scenario.future(trial.scenario.data(), trial.task)
    _ = trial.first
    # A cache could hand the second run what the first one computed.
    with _another_cache():
        predictions = trial.run(data)[2].filter(pl.col("id").is_in(unmoved.implode()))
    try:
        trial.require_same(predictions, "Changing only the future changes the predictions")
    except ModelError:
        if not trial.second.equals(trial.first[2]):
            raise SkipTest("the model does not repeat itself, so nothing can be told") from None
        raise


def optional_columns(trial: Trial) -> None:
    """Without titles, abstracts, authors and venues it runs, or says what it lacks."""
    if trial.scenario.bare is None:
        raise SkipTest("the task has no optional columns")
    _ = trial.first
    try:
        trial.run(trial.scenario.bare(trial.scenario.data()))
    except ModelError:
        raise
    except CitebenchError as refusal:
        raise SkipTest(f"it says: {refusal}") from refusal


def save_and_load(trial: Trial) -> None:
    """It predicts the same after `save(path)` and `load(path)`."""
    problem, model, _ = trial.first
    if not (hasattr(model, "save") and hasattr(model, "load")):
        raise SkipTest("the model has no save and load")
    with tempfile.TemporaryDirectory() as folder:
        trial.choice.save(model, path := Path(folder, "model"))
        trial.require_same(
            trial.predict(problem, trial.choice.load(path, "cpu")),
            "After save and load it gives other predictions",
        )


_RULES = (complete, repeatable, order, future, optional_columns, save_and_load)


@dataclass(frozen=True)
class Check:
    """Call it. It raises `ModelError` if the model fails, and `unittest.SkipTest` if it does not apply."""

    task: str
    name: str
    _run: Callable[[], None]

    def __call__(self) -> None:
        self._run()

    def __str__(self) -> str:
        return f"{self.task}-{self.name}"


def plugin_checks(
    model: str, *, task: str | None = None, settings: Mapping[str, object] | None = None
) -> list[Check]:
    """The checks of a model, on each task that it is registered for, as cases for `pytest.mark.parametrize`."""
    own = (
        ["impact"]
        if source_file(model)
        else [spec.task for spec in registry().models if spec.name == model]
    )
    if not (own or task):
        raise unknown_name("model", model, (spec.name for spec in registry().models))
    trials = [
        Trial(registry().model(name, model).task, model, settings or {})
        for name in ([task] if task else own)
    ]
    return [
        Check(trial.task, rule.__name__, partial(rule, trial))
        for trial in trials
        for rule in _RULES
    ]


def check_plugin(
    model: str, *, task: str | None = None, settings: Mapping[str, object] | None = None
) -> dict[str, tuple[str, str]]:
    """Run them. Returns `passed`, `failed` or `skipped` for each, with the cause."""
    checks, verdicts = (
        plugin_checks(model, task=task, settings=settings),
        dict[str, tuple[str, str]](),
    )
    ConfiguredModel.of(
        checks[0].task, model, settings
    )  # a mistyped setting is the user's fault, not the model's
    for check in checks:
        try:
            if check.name != "complete" and verdicts[f"{check.task}-complete"][0] == "failed":
                raise SkipTest("the model does not run")
            check()
            verdicts[str(check)] = ("passed", "")
        except (SkipTest, CitebenchError) as cause:
            verdicts[str(check)] = (
                "skipped" if isinstance(cause, SkipTest) else "failed",
                str(cause),
            )
    return verdicts


@contextmanager
def _another_cache() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, CITEBENCH_DATA=str(imports_dir()), CITEBENCH_CACHE=folder),
    ):
        yield
