"""Gradient-boosted trees on plain features."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingRegressor

import citebench
from citebench import Corpus, Floats, Ints, Query, Training
from citebench.kit.features import paper_features
from citebench.kit.saving import SavableModel, read_estimators, write_estimators


class TreesSettings(citebench.Settings):
    QUICK: ClassVar[dict[str, Any]] = {"rounds": 10, "min_leaf": 3}

    cuts: int = Field(5, ge=1)
    cut_decay: float = Field(0.8, gt=0, le=1)
    rounds: int = Field(300, ge=2)
    learning_rate: float = Field(0.05, gt=0)
    leaves: int = Field(15, ge=2)
    min_leaf: int = Field(30, ge=1)


class CohortTreesSettings(TreesSettings):
    """A cut gives only its new papers, so it takes many more cuts."""

    cuts: int = Field(30, ge=1)
    cut_decay: float = Field(1.0, gt=0, le=1)
    rounds: int = Field(100, ge=2)
    leaves: int = Field(6, ge=2)


class MedianBooster:
    """Boosts the mean of the log count, then corrects it towards the median, which is what MALE rewards.

    Absolute error alone stalls: most labels tie at 0, and so does the median of nearly every leaf.
    """

    def __init__(
        self, mean: HistGradientBoostingRegressor, correction: HistGradientBoostingRegressor
    ) -> None:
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
    """Trains on the examples of several cuts, the newer ones weighing more. A sequence has a booster for each step."""

    Settings = TreesSettings
    settings: TreesSettings

    def fit(self, training: Training) -> None:
        cuts, self.boosters = training.recent(self.settings.cuts), []
        logs = np.log1p(np.concatenate([_by_step(cut.labels) for cut in cuts]))
        scored = np.concatenate([_by_step(cut.scored) for cut in cuts])
        weights = np.concatenate(
            [
                np.full(len(cut), self.settings.cut_decay ** (cuts[0].year - cut.year))
                for cut in cuts
            ]
        )
        for step, features in enumerate(self._features_by_step(cuts)):
            # A window's first years may hold no training paper.
            rows = scored[:, step] if scored[:, step].any() else scored[:, -1]
            self.boosters.append(
                MedianBooster.fit(
                    features[rows],
                    logs[rows, step],
                    weights[rows],
                    self.settings,
                    self.context.seed,
                )
            )

    def predict(self, query: Query) -> pl.DataFrame:
        steps = zip(self.boosters, self._features_by_step([query]), strict=True)
        logs = np.stack([booster.predict(features) for booster, features in steps], axis=1)
        rising = np.minimum.accumulate(logs[:, ::-1], axis=1)[
            :, ::-1
        ]  # counts add up, so no step exceeds the next
        return query.answer(np.expm1(rising).reshape(query.scored.shape))

    def features(self, corpus: Corpus, rows: Ints) -> Floats:
        # Below every real value, so a split can set it apart; a column of NaN alone could not be binned.
        return np.nan_to_num(paper_features(corpus, rows)[1], nan=-100, copy=False)

    def _features_by_step(self, queries: Sequence[Query]) -> Iterator[Floats]:
        first = queries[0]
        if first.same_year:
            # A row that is not yet in a year's graph is not scored there, so any other may stand in.
            cuts = (
                first.corpus.cut(max(year, first.corpus.years[0]))
                for year in first.step_years.tolist()
            )
            return (self.features(cut, np.minimum(first.rows, len(cut) - 1)) for cut in cuts)
        features = np.concatenate([self.features(query.corpus, query.rows) for query in queries])
        return repeat(features, first.horizon if first.stepwise else 1)

    def write_state(self, folder: Path) -> None:
        write_estimators([vars(booster) for booster in self.boosters], folder / "booster.skops")

    def read_state(self, folder: Path) -> None:
        self.boosters = [
            MedianBooster(**pair) for pair in read_estimators(folder / "booster.skops")
        ]


class CohortTrees(Trees):
    """New papers have no history, so the lengths of their title and abstract are worth adding."""

    Settings = CohortTreesSettings

    def features(self, corpus: Corpus, rows: Ints) -> Floats:
        lengths = corpus.papers[rows].select(
            pl.col("title", "abstract").str.len_chars().fill_null(0).cast(pl.Float32)
        )
        return np.hstack([super().features(corpus, rows), lengths.to_numpy()])


def _by_step(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(len(values), -1)


def _joined(features: Floats, means: Floats) -> Floats:
    return np.column_stack([features, means.astype(np.float32)])
