"""Sequence: for every paper up to year Y and k = 1 to H, its citations from Y+1 through Y+k."""

from functools import cached_property

import numpy as np
import polars as pl

from citebench.corpus import Corpus
from citebench.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.tasks.connected import connected_graph
from citebench.tasks.examples import Examples, Training
from citebench.tasks.forecast import ForecastTask, Plan, count_errors, truth_table
from citebench.tasks.sampling import lottery
from citebench.tasks.task import Metrics, Options

PUBLISHED_WINDOW = 10
_PUBLISHED_SHARES = {"train": (0, 0.6), "valid": (0.6, 0.8), "test": (0.8, 1)}


class Sequence(ForecastTask):
    """The published protocol is no forecast: it counts citations that the graph shows, and splits papers at random."""

    version = 1
    key = ("id", "step")
    stepwise = True

    @classmethod
    def make_plan(cls, dataset: Dataset[Corpus], options: Options) -> Plan:
        if options.protocol == "strict":
            return super().make_plan(dataset, options)
        if dataset.corpus.counted:
            raise CitebenchError(
                "The published protocol counts a graph's edges, but this corpus has counts from outside."
            )
        first, last = int(dataset.corpus.years[0]), dataset.corpus.last_full_year
        year = last if options.test_year is None else options.test_year
        window = options.horizon or max(1, min(PUBLISHED_WINDOW, year - first + 1))
        if year > last or year - window + 1 < first:
            raise CitebenchError(
                f"The {window} years up to {year} do not lie within the full years of {dataset.name!r}, {first}-{last}."
            )
        if not dataset.corpus.citation_counts(last=year).any():
            raise CitebenchError(f"{dataset.name!r} has no citation up to {year}.")
        return Plan(window, year, [year], [year])

    @cached_property
    def _published(self) -> dict[str, Examples]:
        year, window = self.plan.train, self.plan.horizon
        graph = connected_graph(self.corpus.cut(year))
        rows = self.observer_type(graph, self.options.max_targets).sample(np.arange(len(graph)))
        draws = lottery(graph.papers["id"].gather(rows), "split")
        counts = np.stack([graph.citation_counts(last=year - back) for back in reversed(range(window))], axis=1)
        parts = {name: rows[(low <= draws) & (draws < high)] for name, (low, high) in _PUBLISHED_SHARES.items()}
        if not all(map(len, parts.values())):
            raise CitebenchError(f"{len(rows)} connected papers are too few to split 60/20/20.")
        return {
            name: Examples(graph, part, window, counts[part], stepwise=True, same_year=True)
            for name, part in parts.items()
        }

    def training(self) -> Training:
        if self.options.protocol == "strict":
            return super().training()
        train, valid = self._published["train"], self._published["valid"]

        def examples(year: int, horizon: int) -> Examples:
            if (year, horizon) != (train.year, train.horizon):
                raise ValueError("the published protocol has one set of training examples")
            return train

        return Training(examples, lambda: [valid], train.year, train.year, train.horizon)

    def find_targets(self) -> list[Examples]:
        return super().find_targets() if self.options.protocol == "strict" else [self._published[self.options.split]]

    def truth(self) -> pl.DataFrame:
        return truth_table(*self.targets)

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        steps = {f"step_{step}": table.filter(step=step) for step in table["step"].unique().sort()}
        return {name: count_errors(part) for name, part in {"total": table, **steps}.items()}
