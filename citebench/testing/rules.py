"""What must hold for every model: one small function for each rule.

Each raises `ModelError` if the model breaks the rule, and `SkipTest` if the rule does not apply.
"""

import tempfile
from pathlib import Path
from unittest import SkipTest

import polars as pl

from citebench.errors import CitebenchError, ModelError
from citebench.testing.trial import Fit, Trial

# Sums in another order round differently, and that is no dependence.
_ROUNDING = 1e-4


def complete(trial: Trial) -> None:
    """There is exactly one finite prediction for each target of the `trial`."""
    _ = trial.first


def repeatable(trial: Trial) -> None:
    """In the `trial`, the same seed gives the same predictions."""
    fault = "A second fit with the same seed gives other predictions"
    trial.require_same(trial.first, trial.second.predictions, fault)


def order(trial: Trial) -> None:
    """No prediction of the `trial` depends on the order of the targets."""
    first = trial.first
    reordered = trial.predict(first.problem, first.model, trial.scenario.reordered)
    trial.require_same(
        first, reordered, "Targets in another order get other predictions", _ROUNDING
    )


def future(trial: Trial) -> None:
    """No prediction of the `trial` depends on anything after the cut."""
    data, unmoved = trial.scenario.with_another_future(trial.first.problem)
    other = trial.fit_without_cache(data).predictions.filter(pl.col("id").is_in(unmoved.implode()))
    _require_unmoved(trial, trial.first, other, "Changing only the future changes the predictions")


def labels_of_test(trial: Trial) -> None:
    """No prediction of the `trial` depends on the labels that the test scores."""
    _require_blind_to_labels(trial, "test")


def labels_of_valid(trial: Trial) -> None:
    """No prediction of the `trial` depends on the labels that `--split valid` scores."""
    _require_blind_to_labels(trial, "valid")


def optional_columns(trial: Trial) -> None:
    """Without titles, abstracts, authors and venues, the `trial` runs or says what it lacks."""
    bare = trial.scenario.bare()
    _ = trial.first
    try:
        trial.fit(bare)
    except ModelError:
        raise
    except CitebenchError as refusal:
        raise SkipTest(f"it says: {refusal}") from refusal


def save_and_load(trial: Trial) -> None:
    """The model of the `trial` predicts the same after `save(path)` and `load(path)`."""
    first = trial.first
    if not (hasattr(first.model, "save") and hasattr(first.model, "load")):
        raise SkipTest("the model has no save and load")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        trial.configured.save(first.model, path)
        loaded = trial.predict(first.problem, trial.configured.load(path, "cpu"))
    trial.require_same(first, loaded, "After save and load it gives other predictions")


RULES = (
    complete,
    repeatable,
    order,
    future,
    labels_of_test,
    labels_of_valid,
    optional_columns,
    save_and_load,
)


def _require_blind_to_labels(trial: Trial, split: str) -> None:
    try:
        problem = trial.open(trial.scenario.data(), split)
    except CitebenchError as refusal:
        raise SkipTest(f"the task has no {split} split here: {refusal}") from refusal
    changed = trial.scenario.with_other_labels(problem)
    if trial.open(changed, split).cached_truth["truth"].equals(problem.cached_truth["truth"]):
        raise SkipTest("the task's labels could not be changed")
    first = trial.first if split == "test" else trial.fit(trial.scenario.data(), split)
    other = trial.fit_without_cache(changed, split).predictions
    fault = f"Changing only the scored labels of the {split} split changes the predictions"
    _require_unmoved(trial, first, other, fault)


def _require_unmoved(trial: Trial, fit: Fit, other: pl.DataFrame, fault: str) -> None:
    try:
        trial.require_same(fit, other, fault)
    except ModelError:
        if not trial.second.predictions.equals(trial.first.predictions):
            raise SkipTest("the model does not repeat itself, so nothing can be told") from None
        raise
