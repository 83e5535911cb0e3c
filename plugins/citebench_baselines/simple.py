"""Baselines with at most one number to learn for each step."""

from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from citebench import Floats, Ints, Query, Training
from citebench.kit.saving import Rule, SavableModel


class Mean(SavableModel):
    """Gives every paper the mean of the training labels, taken on the log scale."""

    CUTS: ClassVar[int | None] = 1
    level: Floats

    def fit(self, training: Training) -> None:
        logs = np.ma.concatenate(
            [
                np.ma.array(np.log1p(cut.labels), mask=~cut.scored)
                for cut in training.recent(self.CUTS)
            ]
        )
        self.level = np.expm1(np.ma.filled(self.centre(logs), 0))

    def centre(self, logs: np.ma.MaskedArray) -> Floats:
        return np.ma.asarray(logs.mean(axis=0))

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(self.level)

    def write_state(self, folder: Path) -> None:
        np.save(folder / "level.npy", self.level)

    def read_state(self, folder: Path) -> None:
        self.level = np.load(folder / "level.npy")


class Median(Mean):
    """Gives every paper the median of the training labels, taken on the log scale."""

    def centre(self, logs: np.ma.MaskedArray) -> Floats:
        return np.ma.asarray(np.ma.median(logs, axis=0))


class CohortMean(Mean):
    """For cold start, where each cut holds other papers: the mean over all of them."""

    CUTS = None


class CohortMedian(Median):
    CUTS = None


class Persistence(Rule):
    """Predicts that the next k years bring as many citations as the last k did."""

    def predict(self, query: Query) -> pl.DataFrame:
        counts = query.corpus.citation_counts
        steps: list[Ints | Floats]
        if query.same_year:
            steps = [
                counts(last=year - 1) + counts(year - 1, year - 1) for year in query.step_years
            ]
        else:
            # Years that counts from outside do not cover are taken to be like those that they do.
            known, age = (
                query.year - query.corpus.first_counted_year + 1,
                query.year - query.corpus.years,
            )
            steps = [
                counts(query.year - back) * ((np.minimum(age, back) + 1) / max(known, 1)).clip(1)
                for back in range(query.horizon)
            ]
        predictions = np.stack(steps, axis=1)[query.rows]
        return query.answer(predictions if query.stepwise else predictions[:, -1])


class InDegree(Rule):
    """Predicts a paper's citations so far. Where that is right, a protocol is no forecast."""

    def predict(self, query: Query) -> pl.DataFrame:
        return query.answer(
            np.stack(
                [query.corpus.citation_counts(last=year) for year in query.step_years], axis=1
            )[query.rows]
        )
