"""Builds queries and examples from a corpus. Training and test inputs come from the same code."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.tasks.citations.examples import Examples, Query
from citebench.tasks.citations.plan import EVERY_PAPER, Share
from citebench.tasks.sampling import lottery


class TargetPicker:
    """Picks the targets of any year of one `corpus`, and can tell nothing that is not in it.

    It takes at most `max_targets` of each year. If `stepwise`, their labels are sequences.
    """

    def __init__(self, corpus: Corpus, max_targets: int | None, *, stepwise: bool = False) -> None:
        self.corpus, self._max_targets, self._stepwise = corpus, max_targets, stepwise

    @cached_property
    def _validation_draws(self) -> Floats:
        return lottery(self.corpus.papers["id"], "validation")

    @cached_property
    def _sample_draws(self) -> Floats:
        return lottery(self.corpus.papers["id"], "sample")

    def observe(self, year: int) -> tuple[Corpus, Ints]:
        """What can be seen in a `year`, and the rows of it that may be targets."""
        cut = self.corpus.cut(year)
        return cut, np.arange(len(cut))

    def sample(self, rows: Ints) -> Ints:
        """At most `max_targets` of the `rows`."""
        if self._max_targets is None or len(rows) <= self._max_targets:
            return rows
        order = np.argsort(self._sample_draws[rows], kind="stable")
        return np.sort(rows[order[: self._max_targets]])

    def examples(self, year: int, horizon: int, share: Share = EVERY_PAPER) -> Examples:
        """A `share` of the targets of a `year`, with their labels over the `horizon`."""
        cut, rows = self.observe(year)
        rows = self.sample(rows)
        if share != EVERY_PAPER:
            draws = self._validation_draws[rows]
            rows = rows[(share[0] <= draws) & (draws < share[1])]

        def through(step: int) -> Ints:
            return self.corpus.citation_counts(year + 1, year + step)[rows]

        if not self._stepwise:
            return Examples(cut, rows, horizon, through(horizon))
        labels = np.column_stack([through(step) for step in range(1, horizon + 1)])
        return Examples(cut, rows, horizon, labels, stepwise=True)

    def each_year(
        self, years: Iterable[int], horizon: int, share: Share = EVERY_PAPER
    ) -> list[Examples]:
        """The `examples` of those `years` that have any, for the same `horizon` and `share`."""
        found = (self.examples(year, horizon, share) for year in years)
        return [examples for examples in found if len(examples)]


class CohortPicker(TargetPicker):
    """Takes only a year's new papers as targets, with all citations to them hidden."""

    def observe(self, year: int) -> tuple[Corpus, Ints]:
        """The cut at `year` without citations to that year's papers, and their rows."""
        cut = self.corpus.cut(year)
        first = int(np.searchsorted(cut.years, year))
        earlier = pl.col("cited") < first
        counts = None if cut.counts is None else cut.counts.filter(earlier)
        hidden = replace(cut, citations=cut.citations.filter(earlier), counts=counts)
        return hidden, np.arange(first, len(cut))


def unlabelled(examples: Examples) -> Query:
    """The query of some `examples`, with no way back to their labels."""
    flags = {"stepwise": examples.stepwise, "same_year": examples.same_year}
    return Query(examples.corpus, examples.rows.copy(), examples.horizon, **flags)
