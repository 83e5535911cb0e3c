"""What the forecasting tasks share: years, targets, examples and the validation set."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citebench import metrics
from citebench.corpus import Corpus, Floats, Ints
from citebench.datasets import Data, open_dataset
from citebench.errors import CitebenchError
from citebench.tasks.examples import Examples, Query, Training
from citebench.tasks.sampling import VALIDATION_SHARE, lottery
from citebench.tasks.task import Options, Task
from citebench.tasks.years import choose_years


class Observer:
    """Builds queries and examples from one corpus, and can tell nothing that is not in it."""

    def __init__(self, corpus: Corpus, max_targets: int | None) -> None:
        self.corpus, self._max_targets = corpus, max_targets

    @cached_property
    def held_out(self) -> NDArray[np.bool_]:
        """Which papers are for validation."""
        return lottery(self.corpus.papers["id"], "validation") < VALIDATION_SHARE

    @cached_property
    def _sample_order(self) -> Floats:
        return lottery(self.corpus.papers["id"], "sample")

    def query(self, year: int, horizon: int, held_out: bool | None = None) -> Query:
        """The targets of a year: all of them, or only those that are (not) held out."""
        cut, rows = self.observe(year)
        if self._max_targets and len(rows) > self._max_targets:
            rows = np.sort(rows[np.argsort(self._sample_order[rows], kind="stable")[: self._max_targets]])
        return Query(cut, rows if held_out is None else rows[self.held_out[rows] == held_out], horizon)

    def examples(self, year: int, horizon: int, held_out: bool | None = None) -> Examples:
        """The same query, with its labels."""
        query = self.query(year, horizon, held_out)
        return Examples(query.corpus, query.rows, horizon, self.labels(query))

    def observe(self, year: int) -> tuple[Corpus, Ints]:
        """What can be seen in a year, and which of its papers may be targets."""
        cut = self.corpus.cut(year)
        return cut, np.arange(len(cut))

    def labels(self, query: Query) -> Ints:
        """Citations in the years after the observation year, through the horizon."""
        return self.corpus.citation_counts(query.year + 1, query.year + query.horizon)[query.rows]


class ForecastTask(Task):
    """A task that cuts a corpus at a year and predicts the citations that follow."""

    observer_type = Observer

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        dataset = open_dataset(data, options.last_full_year)
        self.corpus = corpus = dataset.corpus
        self.data_name, self.simulated, self.fingerprint = dataset.name, corpus.simulated, corpus.fingerprint()
        self.year, self.horizon = choose_years(dataset, options)
        self.train_year = self.year - self.horizon
        self.strict = options.protocol == "strict"
        self.valid_year = self.train_year if self.strict else self.year - ceil(3 * self.horizon / 5)
        self.years = {"test": self.year, "horizon": self.horizon, "train": self.train_year, "valid": self.valid_year}
        self.data_facts = {
            "papers": len(corpus),
            "citations": corpus.citations.height,
            "last_full_year": corpus.last_full_year,
            "dropped_citations": asdict(corpus.dropped),
        }
        self.remarks = corpus.remarks()
        if dataset.horizon is None and None in {options.test_year, options.horizon}:
            self.remarks.append(f"Chosen from the data: test year {self.year}, horizon {self.horizon}.")
        self._held_out = True if self.strict else None
        self._observer = self.observer_type(corpus, options.max_targets)

    def training(self) -> Training:
        # The model's only source holds nothing past the last label that the protocol allows.
        source = self.observer_type(self.corpus.cut(self.valid_year + self.horizon), self.options.max_targets)
        valid_year, horizon, strict = self.valid_year, self.horizon, self.strict
        if not len(source.query(self.train_year, horizon, False if strict else None)):
            raise CitebenchError(f"There is no training target in {self.train_year}. Raise --max-targets.")
        return Training(
            lambda year, window: source.examples(year, window, False if strict else None),
            lambda: source.examples(valid_year, horizon, True if strict else None),
            int(self.corpus.years[0]),
            self.train_year,
            horizon,
        )

    @cached_property
    def _query(self) -> Query:
        if self.options.split == "test":
            return self._observer.query(self.year, self.horizon)
        query = self._observer.query(self.valid_year, self.horizon, self._held_out)
        if not len(query):
            raise CitebenchError(f"{self.data_name!r} has too few targets in {self.valid_year} to hold any out.")
        return query

    def queries(self) -> Iterator[Query]:
        yield self._query


def count_errors(table: pl.DataFrame) -> dict[str, Any]:
    """The size of a slice, and the errors of its predicted counts."""
    pair = table["truth"].to_numpy(), table["prediction"].to_numpy()
    return {
        "n": table.height,
        "male": metrics.male(*pair),
        "log_r2": metrics.log_r2(*pair),
        "rmsle": metrics.rmsle(*pair),
    }
