"""Gradient-boosted trees on plain features."""

from pathlib import Path

import numpy as np
import polars as pl
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingRegressor

import citebench
from citebench import Floats, Query, Training
from citebench.kit.features import paper_features
from citebench.kit.saving import SavableModel

_TRUSTED = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


class TreesSettings(citebench.Settings):
    cuts: int = Field(5, ge=1)
    cut_decay: float = Field(0.8, gt=0, le=1)
    rounds: int = Field(300, ge=2)
    learning_rate: float = Field(0.05, gt=0)
    leaves: int = Field(15, ge=2)
    min_leaf: int = Field(30, ge=1)


class MedianBooster:
    """Boosts the mean of the log count, then corrects it towards the median, which is what MALE rewards.

    Absolute error alone stalls: most labels tie at 0, and so does the median of nearly every leaf.
    """

    def __init__(self, mean: HistGradientBoostingRegressor, correction: HistGradientBoostingRegressor) -> None:
        self.mean, self.correction = mean, correction

    @classmethod
    def fit(
        cls, features: Floats, logs: Floats, weights: Floats, settings: TreesSettings, seed: int
    ) -> "MedianBooster":
        def booster(loss: str, rounds: int) -> HistGradientBoostingRegressor:
            return HistGradientBoostingRegressor(
                loss=loss,
                max_iter=rounds,
                learning_rate=settings.learning_rate,
                max_leaf_nodes=settings.leaves,
                min_samples_leaf=settings.min_leaf,
                max_features=0.3,
                early_stopping=False,
                random_state=seed,
            )

        first_rounds = max(1, settings.rounds // 3)
        # The Poisson loss is undefined if every label is 0.
        mean = booster("poisson", first_rounds).fit(features, logs + 1e-9, weights)
        means = mean.predict(features)
        correction = booster("absolute_error", settings.rounds - first_rounds)
        return cls(mean, correction.fit(_joined(features, means), logs - means, weights))

    def predict(self, features: Floats) -> Floats:
        means = self.mean.predict(features)
        logs: Floats = means + self.correction.predict(_joined(features, means))
        return logs.clip(0)


class Trees(SavableModel):
    """Trains on the examples of several cuts, the newer ones weighing more."""

    Settings = TreesSettings
    settings: TreesSettings

    def fit(self, training: Training) -> None:
        features, logs, weights = [], [], []
        for examples in training.recent(self.settings.cuts):
            features.append(_features(examples))
            logs.append(np.log1p(examples.labels))
            weights.append(np.full(len(examples), self.settings.cut_decay ** (training.year - examples.year)))
        data = (np.concatenate(parts) for parts in (features, logs, weights))
        self.booster = MedianBooster.fit(*data, settings=self.settings, seed=self.context.seed)

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(np.expm1(self.booster.predict(_features(query))))

    def write_state(self, folder: Path) -> None:
        import skops.io  # slow to import, and only saving needs it

        skops.io.dump(vars(self.booster), folder / "booster.skops")

    def read_state(self, folder: Path) -> None:
        import skops.io

        self.booster = MedianBooster(**skops.io.load(folder / "booster.skops", trusted=_TRUSTED))


def _features(query: Query) -> Floats:
    # Below every real value, so a split can set it apart; a column of NaN alone could not be binned.
    return np.nan_to_num(paper_features(query.corpus, query.rows)[1], nan=-100, copy=False)


def _joined(features: Floats, means: Floats) -> Floats:
    return np.column_stack([features, means.astype(np.float32)])
