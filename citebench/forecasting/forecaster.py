"""A model fitted for one horizon, which gives a likely and an expected count for each paper."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.forecasting.saved import Fitted, SavedForecaster
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import task_type
from citebench.tasks import Examples, Query
from citebench.tasks.citations.base import CitationTask, training_for
from citebench.tasks.citations.targets import TargetPicker, unlabelled
from citebench.tasks.predictions import join_truth

_CALIBRATION_TARGETS = 10_000
_CALIBRATION_COHORTS = 5
_ROUNDS = 300


@dataclass(frozen=True)
class Forecaster:
    """Fits and asks a model on one corpus. Its answers are targets x steps, even where there is one step."""

    choice: ConfiguredModel
    corpus: Corpus
    max_targets: int | None

    @property
    def task(self) -> type[CitationTask]:
        kind = task_type(self.choice.spec.task)
        assert issubclass(kind, CitationTask)
        return kind

    def observer(self, max_targets: int | None = None) -> TargetPicker:
        return self.task.picker_type(self.corpus, max_targets, stepwise=self.task.stepwise)

    def fit(self, shelf: SavedForecaster, year: int, horizon: int) -> Fitted:
        """On all that is known in `year`."""
        task, plan = self.task, self.task.strict_plan(self.corpus, horizon, [year])
        training = training_for(
            self.corpus, plan, task.picker_type, self.max_targets, stepwise=task.stepwise
        )
        fitted = shelf.fit(
            self.choice,
            training,
            [self.corpus.fingerprint(), self.choice.spec.task, year, horizon, self.max_targets],
        )
        known = self.observer(_CALIBRATION_TARGETS).each_year(
            plan.valid[:_CALIBRATION_COHORTS], horizon
        )
        known = known or training.recent(1)
        answers = [_ask(fitted, unlabelled(known[0]))]
        if "expected" not in answers[0]:
            answers += [_ask(fitted, unlabelled(examples)) for examples in known[1:]]
            likely, labels = (
                np.concatenate([answer["prediction"] for answer in answers]),
                np.concatenate([*map(labels_of, known)]),
            )
            fitted.facts["means"] = [
                _fit_means(*step).tolist() for step in zip(likely.T, labels.T, strict=True)
            ]
        return fitted

    def query(self, year: int, horizon: int) -> Query:
        cut, rows = self.observer().observe(year)
        return Query(cut, rows, horizon, stepwise=self.task.stepwise)


def forecast(fitted: Fitted, query: Query) -> dict[str, Floats]:
    """`prediction`, `expected` and the model's other numeric columns, in the order of the query's rows."""
    answer = _ask(fitted, query)
    if "means" in fitted.facts:
        steps = [
            _basis(likely) @ weights
            for likely, weights in zip(answer["prediction"].T, fitted.facts["means"], strict=True)
        ]
        answer["expected"] = np.maximum.accumulate(np.column_stack(steps), axis=1)
    return answer


def labels_of(examples: Examples) -> Ints:
    return examples.labels.reshape(len(examples), -1)


def _ask(fitted: Fitted, query: Query) -> dict[str, Floats]:
    keys = query.answer(0).drop("prediction")
    with fitted.choice.checking():
        table = join_truth(
            fitted.choice.predict(fitted.model, replace(query, rows=query.rows.copy())),
            keys,
            tuple(keys.columns),
        )
    numbers = (
        table.drop(keys.columns)
        .select(pl.selectors.numeric())
        .with_columns(pl.col("prediction").clip(0))
    )
    return {
        column.name: column.to_numpy().astype(np.float64).reshape(len(query), -1)
        for column in numbers
    }


def _basis(likely: Floats) -> Floats:
    return np.column_stack([likely, np.sqrt(likely), np.ones(len(likely))])


def _fit_means(likely: Floats, labels: Ints) -> Floats:
    """Weights that turn medians into means: a Poisson regression, with no link and no weight below 0.

    Each round of this EM keeps the fitted total equal to the true one.
    """
    # One imagined paper that met its forecast settles what a cut without citations cannot.
    basis, labels, weights = _basis(np.append(likely, 1.0)), np.append(labels, 1), np.ones(3)
    for _ in range(_ROUNDS):
        weights *= (
            basis.T
            @ (labels / np.maximum(basis @ weights, 1e-12))
            / np.maximum(basis.sum(axis=0), 1e-12)
        )
    return weights
