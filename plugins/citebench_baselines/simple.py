"""Baselines with at most one number to learn."""

from pathlib import Path

import numpy as np
import polars as pl

from citebench import Floats, Query, Training
from citebench.kit.saving import SavableModel


class Mean(SavableModel):
    """Gives every paper the mean of the training labels, taken on the log scale."""

    level: Floats

    def fit(self, training: Training) -> None:
        self.level = np.expm1(self.centre(np.log1p(training.examples().labels)))

    def centre(self, logs: Floats) -> Floats:
        return np.asarray(logs.mean(axis=0))

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(self.level)

    def write_state(self, folder: Path) -> None:
        np.save(folder / "level.npy", self.level)

    def read_state(self, folder: Path) -> None:
        self.level = np.load(folder / "level.npy")


class Median(Mean):
    """Gives every paper the median of the training labels, taken on the log scale."""

    def centre(self, logs: Floats) -> Floats:
        return np.asarray(np.median(logs, axis=0))


class Persistence(SavableModel):
    """Predicts that the next H years bring as many citations as the last H did."""

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(query.corpus.citation_counts(query.year - query.horizon + 1)[query.rows])

    def write_state(self, folder: Path) -> None:
        """Nothing is learned."""

    def read_state(self, folder: Path) -> None:
        """Nothing is learned."""
