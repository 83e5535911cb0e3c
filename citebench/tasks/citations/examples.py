"""What a forecasting model receives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from citebench._support.arguments import check_value
from citebench.data.corpus import Corpus, Ints
from citebench.errors import CallError
from citebench.tasks.predictions import answer_columns


@dataclass(frozen=True, eq=False)
class Query:
    """The papers to predict, and all that may be known about them.

    Attributes
    ----------
    corpus
        The corpus as it stood in the observation year.
    rows
        The targets, as rows of `corpus.papers`. Shape: (targets,).
    horizon
        How many years ahead the citations are counted.
    stepwise
        A sequence is wanted: for k = 1 to `horizon`, the citations through the k-th year ahead.
    same_year
        The steps are instead the corpus's last `horizon` years, and each counts all citations up to
        its year. Only the published protocol of `sequence` asks this.
    """

    corpus: Corpus
    rows: Ints
    horizon: int
    stepwise: bool = field(default=False, kw_only=True)
    same_year: bool = field(default=False, kw_only=True)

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

    @property
    def step_years(self) -> Ints:
        """The last year that each step counts."""
        return np.arange(1, self.horizon + 1) + self.year - (self.horizon if self.same_year else 0)

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        """Which predictions count, in the labels' shape: no step before its paper exists."""
        exists: NDArray[np.bool_] = self.corpus.years[self.rows, None] <= self.step_years
        return exists if self.stepwise else exists[:, -1]

    def answer(self, prediction: ArrayLike, **columns: ArrayLike) -> pl.DataFrame:
        """Key predicted citation counts by id, as `Model.predict` returns them.

        Parameters
        ----------
        prediction
            In the order of `rows`, with the shape (targets,), or (targets, steps) for a sequence.
            One number, or one for each step, stands for all targets. A pandas series with the ids
            as its index may be in any order.
        **columns
            Further values to store beside it, in the same shape.
        """
        places = self.scored.nonzero()
        table = {"id": self.ids.gather(places[0])}
        if self.stepwise:
            table["step"] = pl.Series(places[1] + 1)
        for name, values in answer_columns(
            self.ids, self.scored.shape, prediction, columns
        ).items():
            table[name] = pl.Series(values[places])
        return pl.DataFrame(table)


@dataclass(frozen=True, eq=False)
class Examples(Query):
    """A `Query` with its labels.

    Attributes
    ----------
    labels
        Citation counts in the order of `rows`. Shape: (targets,), or (targets, steps).
    """

    labels: Ints


class Training:
    """The source of a model's examples. Validation papers are never among the training targets.

    Attributes
    ----------
    examples, valid
        The task gives the functions behind these two members.
    first_year
        The earliest observation year that has papers and known counts.
    year
        The latest observation year whose labels cover the whole horizon.
    horizon
        How many years the scored labels cover.
    last_year
        The latest observation year with any labels. Those after `year` have shorter windows.
    cuts_used
        The observation years that the model has asked for.
    """

    def __init__(
        self,
        examples: Callable[[int, int], Examples],
        valid: Callable[[], list[Examples]],
        first_year: int,
        year: int,
        horizon: int,
        last_year: int | None = None,
    ) -> None:
        self._examples, self._valid = examples, valid
        self.first_year, self.year, self.horizon = first_year, year, horizon
        self.last_year = year if last_year is None else last_year
        self.cuts_used: set[int] = set()

    def examples(self, year: int | None = None, horizon: int | None = None) -> Examples:
        """Training examples observed at `year`, with labels over the `horizon` years after it.

        By default they are the latest whose labels cover the task's whole horizon.
        """
        year = self.year if year is None else int(check_value("year", year, int))
        horizon = self.horizon if horizon is None else int(check_value("horizon", horizon, int))
        present = self.year + self.horizon
        if horizon < 1 or year + horizon > present:
            raise CallError(f"labels for {year + 1}-{year + horizon} are not known in {present}")
        if year > self.last_year:
            raise CallError(f"training observes no year after {self.last_year}")
        examples = self._examples(year, horizon)
        if len(examples) and year + 1 < self.first_year:
            raise CallError(f"citations before {self.first_year} are unknown")
        if len(examples):
            self.cuts_used.add(year)
        return examples

    def recent(self, cuts: int | None = None) -> list[Examples]:
        """The examples of the last `cuts` years that have any, or of all, the newest first."""
        each_year = (self.examples(year) for year in range(self.year, self.first_year - 1, -1))
        return list(islice(filter(len, each_year), check_value("cuts", cuts, int | None)))

    @cached_property
    def valid(self) -> list[Examples]:
        """The validation examples, newest first: one set, one for each cohort, or none."""
        return self._valid()
