"""What a forecasting model receives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from citebench.corpus import Corpus, Ints


@dataclass(frozen=True, eq=False)
class Query:
    """The papers to predict (`rows` of `corpus.papers`), and the corpus as of the observation year."""

    corpus: Corpus
    rows: Ints
    horizon: int

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def year(self) -> int:
        """The observation year. Citations count from the year after."""
        return self.corpus.last_full_year

    @property
    def ids(self) -> pl.Series:
        """The targets' ids."""
        return self.corpus.papers["id"].gather(self.rows)

    def answer(self, prediction: ArrayLike, **columns: ArrayLike) -> pl.DataFrame:
        """Key predicted citation counts, given in the order of `rows` or as one number, by id.

        Further `columns` are stored with the predictions.
        """
        values = {"prediction": np.asarray(prediction, np.float64), **columns}
        for name, value in values.items():
            if np.shape(value) not in {(), (len(self),)}:
                raise ValueError(f"{name} has the shape {np.shape(value)}, for {len(self)} targets")
        return pl.DataFrame({"id": self.ids, **{name: np.full(len(self), value) for name, value in values.items()}})


@dataclass(frozen=True, eq=False)
class Examples(Query):
    """A query with its labels: citation counts, in the order of `rows`. They are not in its corpus."""

    labels: Ints


class Training:
    """The source of a model's examples. Validation papers are never among the training targets.

    Attributes
    ----------
    year
        The latest observation year whose labels cover the whole horizon.
    cuts_used
        The observation years that the model has asked for.
    """

    def __init__(
        self,
        examples: Callable[[int, int], Examples],
        valid: Callable[[], Examples],
        first_year: int,
        year: int,
        horizon: int,
    ) -> None:
        self._examples, self._valid = examples, valid
        self.first_year, self.year, self.horizon = first_year, year, horizon
        self.cuts_used: set[int] = set()

    def examples(self, year: int | None = None, horizon: int | None = None) -> Examples:
        """Training examples observed at `year`, with labels over the `horizon` years after it."""
        year = self.year if year is None else year
        horizon = self.horizon if horizon is None else horizon
        if horizon < 1 or year + horizon > self.year + self.horizon:
            raise ValueError(f"labels for {year + 1}-{year + horizon} are not known in {self.year + self.horizon}")
        examples = self._examples(year, horizon)
        if len(examples):
            self.cuts_used.add(year)
        return examples

    def recent(self, cuts: int) -> list[Examples]:
        """The examples of up to `cuts` consecutive years, from `year` backwards."""
        years = range(self.year, max(self.year - cuts, self.first_year - 1), -1)
        return [examples for year in years if len(examples := self.examples(year))]

    @cached_property
    def valid(self) -> Examples:
        """The validation examples. A very small corpus may have none."""
        return self._valid()
