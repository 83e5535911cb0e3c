"""Gradient-boosted trees on plain features."""

from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingRegressor

import citebench
from citebench import Floats, Query, Training
from citebench.kit.features import paper_features
from citebench.kit.saving import SavableModel


class TreesSettings(citebench.Settings):
    cuts: int = Field(5, ge=1)
    rounds: int = Field(300, ge=1)
    learning_rate: float = Field(0.05, gt=0)
    leaves: int = Field(15, ge=2)
    min_leaf: int = Field(30, ge=1)
    loss: Literal["absolute_error", "squared_error"] = "absolute_error"
    cut_decay: float = Field(0.8, gt=0, le=1)


class Trees(SavableModel):
    """Boosts the log count on the examples of several cuts, the newer ones weighing more."""

    Settings = TreesSettings
    settings: TreesSettings

    def fit(self, training: Training) -> None:
        features, labels, weights = [], [], []
        for examples in training.recent(self.settings.cuts):
            features.append(_features(examples))
            labels.append(np.log1p(examples.labels))
            weights.append(np.full(len(examples), self.settings.cut_decay ** (training.year - examples.year)))
        self.booster = HistGradientBoostingRegressor(
            loss=self.settings.loss,
            max_iter=self.settings.rounds,
            learning_rate=self.settings.learning_rate,
            max_leaf_nodes=self.settings.leaves,
            min_samples_leaf=self.settings.min_leaf,
            max_features=0.3,
            early_stopping=False,
            random_state=self.context.seed,
        ).fit(np.concatenate(features), np.concatenate(labels), np.concatenate(weights))

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(np.expm1(self.booster.predict(_features(query)).clip(0)))

    def write_state(self, folder: Path) -> None:
        import skops.io  # slow to import, and only saving needs it

        skops.io.dump(self.booster, folder / "booster.skops")

    def read_state(self, folder: Path) -> None:
        import skops.io

        self.booster = skops.io.load(folder / "booster.skops", trusted=_TRUSTED)


_TRUSTED = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


def _features(query: Query) -> Floats:
    # Below every real value, so a split can set it apart; a column of NaN alone could not be binned.
    return np.nan_to_num(paper_features(query.corpus, query.rows)[1], nan=-100)
