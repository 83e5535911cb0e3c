"""Fits a model on the small data of one task, and compares its predictions."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

from citebench._support.files import imports_dir
from citebench.errors import ModelError
from citebench.model import Context, Model
from citebench.registry import registry
from citebench.runs.configured import ConfiguredModel, ModelChoice
from citebench.runs.runner import open_task
from citebench.tasks import Task
from citebench.tasks.predictions import SCORED
from citebench.testing.scenarios import SCENARIOS


@dataclass(frozen=True)
class Fit:
    """A fitted `model`, the `problem` that it was fitted on, and its `predictions`."""

    problem: Task
    model: Model
    predictions: pl.DataFrame


class Trial:
    """A `model` with the user's `settings` on one `task`. All checks share its first fit."""

    def __init__(self, task: str, model: ModelChoice, settings: Mapping[str, object]) -> None:
        self.task = task
        self.scenario = SCENARIOS[registry().task(task).holds]
        self._model = model
        self._settings = settings

    @cached_property
    def configured(self) -> ConfiguredModel:
        """The model with its quick settings, unless the user gave others."""
        quick = ConfiguredModel.of(self.task, self._model, self._settings).settings.QUICK
        return ConfiguredModel.of(self.task, self._model, quick | dict(self._settings))

    @cached_property
    def first(self) -> Fit:
        """A fit on the scenario's data."""
        return self.fit(self.scenario.data())

    @cached_property
    def second(self) -> Fit:
        """The same once more."""
        return self.fit(self.scenario.data())

    def open(self, data: Any, split: str = "test") -> Task:
        """The task on some `data`, scoring a `split`."""
        options = replace(self.scenario.options, split=split)
        return open_task(self.task, data, options, self.configured.spec.task)

    def fit(self, data: Any, split: str = "test") -> Fit:
        """Fit and predict on some `data`, for a `split`."""
        problem = self.open(data, split)
        model = self.configured.fit(problem.training(), Context(device="cpu"))
        return Fit(problem, model, self.predict(problem, model))

    def fit_without_cache(self, data: Any, split: str = "test") -> Fit:
        """`fit` on `data` for a `split`, where no cache can hand over what another fit computed."""
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.dict(os.environ, CITEBENCH_DATA=str(imports_dir()), CITEBENCH_CACHE=folder),
        ):
            return self.fit(data, split)

    def predict(
        self, problem: Task, model: Model, change: Callable[[Any], Any] = lambda query: query
    ) -> pl.DataFrame:
        """What a `model` answers to each query of a `problem`, after a `change` to the query."""
        with self.configured.checking():
            answers = problem.ask(lambda query: self.configured.predict(model, change(query)))
            return problem.with_truth(answers).select(*problem.key, pl.col(SCORED))

    def require_same(self, fit: Fit, other: pl.DataFrame, fault: str, rounding: float = 0) -> None:
        """Raise a `fault` unless a `fit` made the `other` predictions, within `rounding`."""
        key = fit.problem.key
        shared = fit.predictions.join(other, on=key, how="semi")
        ours, theirs = (
            self.scenario.comparable(table.sort(key)).select(pl.col(SCORED)).to_numpy()
            for table in (shared, other)
        )
        # A column of tiny values is compared at its own scale.
        scale = np.abs(ours).max(axis=0).clip(max=1)
        same = np.isclose(ours, theirs, rtol=rounding, atol=rounding * scale).all(axis=1)
        if not same.all():
            raise ModelError(f"{fault}: {(~same).sum()} of {len(ours)} differ.")
