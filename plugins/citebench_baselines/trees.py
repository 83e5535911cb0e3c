"""Gradient-boosted trees on plain features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingRegressor

from citebench import Corpus, Floats, Ints, Query, Range, Space, Training
from citebench.kit.features import paper_features
from citebench.kit.saving import SavableModel, read_estimators, write_estimators
from citebench_baselines.boosting import UNKNOWN, BoostingSettings

# One round in this many fits the mean.
_ROUNDS_FOR_EACH_OF_THE_MEAN = 3
# The Poisson loss is undefined if every label is 0.
_ALMOST_ZERO = 1e-9


class TreesSettings(BoostingSettings):
    """The settings of `trees` for citation counts.

    Attributes
    ----------
    cuts, cut_decay
        The years of training examples, and the weight of each relative to the next newer one.
    """

    QUICK: ClassVar[dict[str, Any]] = {"rounds": 10, "min_leaf": 3}
    SPACE: ClassVar[Space] = {
        "cuts": Range(1, 10),
        "learning_rate": Range(0.02, 0.1, log=True),
        "leaves": Range(4, 31, log=True),
        "min_leaf": Range(10, 100, log=True),
    }

    cuts: int = Field(5, ge=1)
    cut_decay: float = Field(0.8, gt=0, le=1)
    rounds: int = Field(300, ge=2)
    learning_rate: float = Field(0.05, gt=0)
    leaves: int = Field(15, ge=2)
    min_leaf: int = Field(30, ge=1)


class CohortTreesSettings(TreesSettings):
    """A cut gives only its new papers, so it takes many more cuts."""

    SPACE: ClassVar[Space] = {**TreesSettings.SPACE, "cuts": Range(3, 30, log=True)}

    cuts: int = Field(30, ge=1)
    cut_decay: float = Field(1.0, gt=0, le=1)
    rounds: int = Field(100, ge=2)
    leaves: int = Field(6, ge=2)


@dataclass(frozen=True)
class MedianBooster:
    """Boosts the mean of the log count, then corrects it towards the median, which MALE rewards.

    Absolute error alone stalls: most labels tie at 0, and so does the median of nearly every leaf.

    Attributes
    ----------
    mean, correction
        The two boosters. The second has the first's prediction as one more feature.
    """

    mean: HistGradientBoostingRegressor
    correction: HistGradientBoostingRegressor

    @classmethod
    def fit(
        cls, features: Floats, logs: Floats, weights: Floats, settings: TreesSettings, seed: int
    ) -> Self:
        """Fit both boosters, under some `settings` and a `seed`.

        `features` has the shape (examples, features). `logs`, which are ln(1 + count), and
        `weights` have one value for each example.
        """
        options = settings.booster_options(seed)
        mean_rounds = max(1, settings.rounds // _ROUNDS_FOR_EACH_OF_THE_MEAN)
        mean = HistGradientBoostingRegressor(loss="poisson", max_iter=mean_rounds, **options)
        means = mean.fit(features, logs + _ALMOST_ZERO, weights).predict(features)
        correction = HistGradientBoostingRegressor(
            loss="absolute_error", max_iter=settings.rounds - mean_rounds, **options
        )
        return cls(mean, correction.fit(_joined(features, means), logs - means, weights))

    def predict(self, features: Floats) -> Floats:
        """ln(1 + count) for each row of `features`."""
        means = self.mean.predict(features)
        return (means + self.correction.predict(_joined(features, means))).clip(0)


class Trees(SavableModel):
    """Trains on the examples of several cuts, the newer ones weighing more.

    Attributes
    ----------
    boosters
        One for each step of a sequence, or else one.
    """

    Settings = TreesSettings
    settings: TreesSettings
    boosters: list[MedianBooster]

    def fit(self, training: Training) -> None:
        """Learn from the latest cuts of the `training` whose windows have ended."""
        settings, seed = self.settings, self.context.seed
        cuts = training.recent(settings.cuts)
        logs = np.log1p(np.concatenate([_by_step(cut.labels) for cut in cuts]))
        scored = np.concatenate([_by_step(cut.scored) for cut in cuts])
        cut_weights = [settings.cut_decay ** (cuts[0].year - cut.year) for cut in cuts]
        weights = np.repeat(cut_weights, [len(cut) for cut in cuts])
        self.boosters = []
        for step, features in enumerate(self._features_by_step(cuts)):
            # A window's first years may hold no training paper.
            rows = scored[:, step] if scored[:, step].any() else scored[:, -1]
            self.boosters.append(
                MedianBooster.fit(features[rows], logs[rows, step], weights[rows], settings, seed)
            )

    def predict(self, query: Query) -> pl.DataFrame:
        """The median count of each target of the `query`."""
        steps = zip(self.boosters, self._features_by_step([query]), strict=True)
        logs = np.stack([booster.predict(features) for booster, features in steps], axis=1)
        # Counts add up, so no step exceeds the next.
        rising = np.fliplr(np.minimum.accumulate(np.fliplr(logs), axis=1))
        return query.answer(np.expm1(rising).reshape(query.scored.shape))

    def features(self, corpus: Corpus, rows: Ints) -> Floats:
        """The features of some `rows` of a `corpus`. Shape: (rows, features)."""
        _, values = paper_features(corpus, rows)
        return np.nan_to_num(values, nan=UNKNOWN, copy=False)

    def write_state(self, folder: Path) -> None:
        """Write the boosters into the `folder`."""
        write_estimators([vars(booster) for booster in self.boosters], folder / "booster.skops")

    def read_state(self, folder: Path) -> None:
        """Read the boosters from the `folder`."""
        pairs = read_estimators(folder / "booster.skops")
        self.boosters = [MedianBooster(**pair) for pair in pairs]

    def _features_by_step(self, queries: Sequence[Query]) -> Iterator[Floats]:
        first = queries[0]
        if first.same_year:
            years = first.step_years.clip(first.corpus.years[0]).tolist()
            cuts = map(first.corpus.cut, years)
            # A row that is not yet in a year's graph is not scored there, so any may stand in.
            return (self.features(cut, np.minimum(first.rows, len(cut) - 1)) for cut in cuts)
        features = np.concatenate([self.features(query.corpus, query.rows) for query in queries])
        return repeat(features, first.horizon if first.stepwise else 1)


class CohortTrees(Trees):
    """For cold start, where the targets have no history."""

    Settings = CohortTreesSettings

    def features(self, corpus: Corpus, rows: Ints) -> Floats:
        """Those of `Trees` for some `rows` of a `corpus`, and the lengths of title and abstract."""
        lengths = pl.col("title", "abstract").str.len_chars().fill_null(0).cast(pl.Float32)
        text_features = corpus.papers[rows].select(lengths).to_numpy()
        return np.hstack([super().features(corpus, rows), text_features])


def _by_step(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(len(values), -1)


def _joined(features: Floats, means: Floats) -> Floats:
    return np.column_stack([features, means.astype(np.float32)])
