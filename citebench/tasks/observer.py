"""Builds queries and examples from a corpus. Training and test inputs come from the same code."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citebench.corpus import Corpus, Floats, Ints
from citebench.tasks.examples import Examples, Query
from citebench.tasks.sampling import VALIDATION_SHARE, lottery


class Observer:
    """Looks at one corpus from any of its years, and can tell nothing that is not in it."""

    def __init__(self, corpus: Corpus, max_targets: int | None, *, stepwise: bool = False) -> None:
        self.corpus, self._max_targets, self._stepwise = corpus, max_targets, stepwise

    @cached_property
    def _held_out(self) -> NDArray[np.bool_]:
        return lottery(self.corpus.papers["id"], "validation") < VALIDATION_SHARE

    @cached_property
    def _sample_order(self) -> Floats:
        return lottery(self.corpus.papers["id"], "sample")

    def observe(self, year: int) -> tuple[Corpus, Ints]:
        """What can be seen in a year, and which of its papers may be targets."""
        cut = self.corpus.cut(year)
        return cut, np.arange(len(cut))

    def sample(self, rows: Ints) -> Ints:
        """At most `max_targets` of the rows."""
        if self._max_targets is None or len(rows) <= self._max_targets:
            return rows
        return np.sort(rows[np.argsort(self._sample_order[rows], kind="stable")[: self._max_targets]])

    def examples(self, year: int, horizon: int, held_out: bool | None = None) -> Examples:
        """The labelled targets of a year: all of them, or only those that are (not) held out for validation."""
        cut, rows = self.observe(year)
        rows = self.sample(rows)
        rows = rows if held_out is None else rows[self._held_out[rows] == held_out]
        steps = range(1, horizon + 1) if self._stepwise else [horizon]
        labels = np.stack([self.corpus.citation_counts(year + 1, year + step)[rows] for step in steps], axis=1)
        return Examples(cut, rows, horizon, labels if self._stepwise else labels[:, 0], stepwise=self._stepwise)

    def each_year(self, years: Iterable[int], horizon: int, held_out: bool | None = None) -> list[Examples]:
        """The examples of those years that have any."""
        return [examples for year in years if len(examples := self.examples(year, horizon, held_out))]


class CohortObserver(Observer):
    """Sees only a year's new papers as targets, with all citations to them hidden."""

    def observe(self, year: int) -> tuple[Corpus, Ints]:
        cut = self.corpus.cut(year)
        first = int(np.searchsorted(cut.years, year))
        earlier = pl.col("cited") < first
        counts = None if cut.counts is None else cut.counts.filter(earlier)
        return replace(cut, citations=cut.citations.filter(earlier), counts=counts), np.arange(first, len(cut))


def unlabelled(examples: Examples) -> Query:
    """The query of some examples, with no way back to their labels."""
    flags = {"stepwise": examples.stepwise, "same_year": examples.same_year}
    return Query(examples.corpus, examples.rows.copy(), examples.horizon, **flags)
