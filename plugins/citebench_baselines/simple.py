"""Baselines with at most one number to learn for each step."""

from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from citebench import Floats, Ints, Query, Training
from citebench.kit.saving import Rule, SavableModel


class Mean(SavableModel):
    """Gives every paper the mean of the training labels, taken on the log scale.

    Attributes
    ----------
    CUTS
        How many of the latest cuts it learns from, or None for all.
    level
        The count that it predicts: one number, or one for each step.
    """

    CUTS: ClassVar[int | None] = 1
    level: Floats

    def fit(self, training: Training) -> None:
        """Find the centre of the scored labels of the `training`."""
        cuts = training.recent(self.CUTS)
        unscored = np.concatenate([~cut.scored for cut in cuts])
        logs = np.ma.array(np.log1p(np.concatenate([cut.labels for cut in cuts])), mask=unscored)
        self.level = np.expm1(np.ma.filled(self.centre(logs), 0))

    def centre(self, logs: np.ma.MaskedArray) -> Floats:
        """The mean of the `logs` over the papers."""
        return np.ma.asarray(logs.mean(axis=0))

    def predict(self, query: Query) -> pl.DataFrame:
        """The same count for every target of the `query`."""
        return query.answer(self.level)

    def write_state(self, folder: Path) -> None:
        """Write the level into the `folder`."""
        np.save(folder / "level.npy", self.level)

    def read_state(self, folder: Path) -> None:
        """Read the level from the `folder`."""
        self.level = np.load(folder / "level.npy")


class Median(Mean):
    """Gives every paper the median of the training labels, taken on the log scale."""

    def centre(self, logs: np.ma.MaskedArray) -> Floats:
        """The median of the `logs` over the papers."""
        return np.ma.asarray(np.ma.median(logs, axis=0))


class CohortMean(Mean):
    """For cold start, where each cut holds other papers: the mean over all of them."""

    CUTS = None


class CohortMedian(Median):
    """For cold start, where each cut holds other papers: the median over all of them."""

    CUTS = None


class Persistence(Rule):
    """Predicts that the next k years bring as many citations as the last k did."""

    def predict(self, query: Query) -> pl.DataFrame:
        """Repeat the recent past of each target of the `query`."""
        steps = _last_year_again(query) if query.same_year else _last_years_again(query)
        predictions = np.stack(steps, axis=1)[query.rows]
        return query.answer(predictions if query.stepwise else predictions[:, -1])


class Rate(Rule):
    """Predicts that each of the next years brings as many citations as the last one did."""

    def predict(self, query: Query) -> pl.DataFrame:
        """Repeat the last year of each target of the `query`."""
        if query.same_year:
            return query.answer(np.stack(_last_year_again(query), axis=1)[query.rows])
        last_year = query.corpus.citation_counts(query.year)[query.rows]
        predictions = np.outer(last_year, np.arange(1, query.horizon + 1))
        return query.answer(predictions if query.stepwise else predictions[:, -1])


class InDegree(Rule):
    """Predicts a paper's citations so far. Where that is right, a protocol is no forecast."""

    def predict(self, query: Query) -> pl.DataFrame:
        """The citations that the `query` shows through the year of each step."""
        steps = [query.corpus.citation_counts(last=year) for year in query.step_years]
        return query.answer(np.stack(steps, axis=1)[query.rows])


def _last_years_again(query: Query) -> list[Floats]:
    """For k from 1 to the horizon, each paper's citations of the last k years."""
    corpus = query.corpus
    counted_years = max(query.year - corpus.first_counted_year + 1, 1)
    years_in_print = query.year - corpus.years + 1
    steps = []
    for years in range(1, query.horizon + 1):
        # Years that counts from outside do not cover are taken to be like those that they do.
        scale = (np.minimum(years_in_print, years) / counted_years).clip(1)
        steps.append(corpus.citation_counts(query.year - years + 1) * scale)
    return steps


def _last_year_again(query: Query) -> list[Ints]:
    """For each step, the citations through the year before it, and that year's once more."""
    counts = query.corpus.citation_counts
    return [counts(last=year - 1) + counts(year - 1, year - 1) for year in query.step_years]
