"""Sequence: for every paper up to year Y and k = 1 to H, its citations from Y+1 through Y+k."""

from functools import cached_property

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus
from citebench.data.datasets import Dataset
from citebench.errors import CallError, CitebenchError
from citebench.tasks.base import Options
from citebench.tasks.citations.base import CitationTask, citations_so_far, truth_table
from citebench.tasks.citations.connected import connected_graph
from citebench.tasks.citations.examples import Examples, Training
from citebench.tasks.citations.metrics import (
    LOG_R2,
    MALE,
    OF_INTERVALS,
    RMSLE,
    SPEARMAN_AT_LAST_STEP,
    last_step,
)
from citebench.tasks.citations.plan import Plan
from citebench.tasks.sampling import lottery

PUBLISHED_WINDOW = 10
_PUBLISHED_SHARES = {"train": (0, 0.6), "valid": (0.6, 0.8), "test": (0.8, 1)}


class Sequence(CitationTask):
    """A count for each paper and step.

    The published protocol is no forecast: it counts citations that the graph shows, and splits
    the papers at random.
    """

    key = ("id", "step")
    stepwise = True
    series = "step"
    metrics = (MALE, LOG_R2, RMSLE, *OF_INTERVALS, SPEARMAN_AT_LAST_STEP)

    @classmethod
    def make_plan(cls, dataset: Dataset[Corpus], options: Options) -> Plan:
        """Where the `options` name the published protocol, one window of a `dataset` serves all."""
        if options.protocol == "strict":
            return super().make_plan(dataset, options)
        if dataset.corpus.counted:
            raise CitebenchError(
                "The published protocol counts a graph's edges, "
                "but this corpus has counts from outside."
            )
        first, last = int(dataset.corpus.years[0]), dataset.corpus.last_full_year
        year = last if options.test_year is None else options.test_year
        window = options.horizon or max(1, min(PUBLISHED_WINDOW, year - first + 1))
        if year > last or year - window + 1 < first:
            raise CitebenchError(
                f"The {window} years up to {year} do not lie within the full years of "
                f"{dataset.name!r}, {first}-{last}."
            )
        if not dataset.corpus.citation_counts(last=year).any():
            raise CitebenchError(f"{dataset.name!r} has no citation up to {year}.")
        return Plan(window, year, [year], [year])

    def validation_plan(self, known: Dataset[Corpus]) -> Plan:
        """The published protocol has validation papers of its own among what is `known`."""
        return super().validation_plan(known) if self.options.protocol == "strict" else self.plan

    @cached_property
    def _published(self) -> dict[str, Examples]:
        year, window = self.plan.train, self.plan.horizon
        graph = connected_graph(self.corpus.cut(year))
        rows = self.picker_type(graph, self.options.max_targets).sample(np.arange(len(graph)))
        draws = lottery(graph.papers["id"].gather(rows), "split")
        years = range(year - window + 1, year + 1)
        counts = np.column_stack([graph.citation_counts(last=each) for each in years])
        parts = {
            name: rows[(low <= draws) & (draws < high)]
            for name, (low, high) in _PUBLISHED_SHARES.items()
        }
        if not all(map(len, parts.values())):
            raise CitebenchError(f"{len(rows)} connected papers are too few to split 60/20/20.")
        return {
            name: Examples(graph, part, window, counts[part], stepwise=True, same_year=True)
            for name, part in parts.items()
        }

    def training(self) -> Training:
        """The published protocol has one set of training examples."""
        if self.options.protocol == "strict":
            return super().training()
        train = self._published["train"]
        valid = [] if self.options.split == "valid" else [self._published["valid"]]

        def examples(year: int, horizon: int) -> Examples:
            if (year, horizon) != (train.year, train.horizon):
                raise CallError("the published protocol has one set of training examples")
            return train

        return Training(examples, lambda: valid, train.year, train.year, train.horizon)

    def find_targets(self) -> list[Examples]:
        """What is scored."""
        if self.options.protocol == "strict":
            return super().find_targets()
        return [self._published[self.options.split]]

    def truth(self) -> pl.DataFrame:
        """A row for each paper and step, with the paper's citations `so_far`."""
        (targets,) = self.targets
        return truth_table(targets, so_far=citations_so_far(targets))

    @classmethod
    def slices(cls, table: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The rows of the `table` by step."""
        return {f"step_{step}": table.filter(step=step) for step in table["step"].unique().sort()}

    @classmethod
    def predicted_counts(cls, table: pl.DataFrame) -> pl.DataFrame:
        """The last step of the `table`."""
        return last_step(table)
