"""What the forecasting tasks share: their years, training examples, queries and truth."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from citebench import metrics
from citebench.datasets import Data, Dataset, open_dataset
from citebench.errors import CitebenchError
from citebench.tasks.examples import Examples, Query, Training
from citebench.tasks.observer import Observer, unlabelled
from citebench.tasks.task import Options, Task
from citebench.tasks.years import choose_years


@dataclass(frozen=True)
class Plan:
    """The observation years of a task. Training observes `train` and any year before it."""

    horizon: int
    train: int
    valid: Sequence[int]
    test: Sequence[int]


class ForecastTask(Task):
    """A task that cuts a corpus at a year and predicts the citations that follow."""

    observer_type = Observer
    stepwise = False

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        dataset = open_dataset(data, options.last_full_year)
        self.corpus = corpus = dataset.corpus
        self.data_name, self.simulated, self.fingerprint = dataset.name, corpus.simulated, corpus.fingerprint()
        self.strict = options.protocol == "strict"
        self.plan = plan = self.make_plan(dataset)
        # Where training and validation observe the same year, they must not share papers.
        self._holds_out = plan.valid[0] == plan.train
        self.years = {"test": plan.test[-1], "horizon": plan.horizon, "train": plan.train, "valid": plan.valid[0]}
        if len(plan.test) > 1:
            self.years["first test"] = plan.test[0]
        self.data_facts = {
            "papers": len(corpus),
            "citations": corpus.citations.height,
            "last_full_year": corpus.last_full_year,
            "dropped_citations": asdict(corpus.dropped),
        }
        self.remarks = corpus.remarks()
        if dataset.horizon is None and None in {options.test_year, options.horizon}:
            self.remarks.append(f"Chosen from the data: test year {plan.test[-1]}, horizon {plan.horizon}.")

    def make_plan(self, dataset: Dataset) -> Plan:
        year, horizon = choose_years(dataset, self.options)
        return Plan(horizon, year - horizon, [year - (horizon if self.strict else ceil(3 * horizon / 5))], [year])

    def training(self) -> Training:
        plan, holds_out = self.plan, self._holds_out
        # The model's only source holds nothing past the last label that the protocol allows.
        visible = self.corpus.cut(plan.valid[0] + plan.horizon)
        source = self.observer_type(visible, self.options.max_targets, stepwise=self.stepwise)
        training = Training(
            lambda year, horizon: source.examples(year, horizon, False if holds_out else None),
            lambda: source.each_year(plan.valid, plan.horizon, True if holds_out else None),
            int(self.corpus.years[0]),
            plan.train,
            plan.horizon,
        )
        if not training.recent(1):
            raise CitebenchError(f"There is no training target up to {plan.train}. Raise --max-targets.")
        training.cuts_used.clear()
        return training

    def find_targets(self) -> list[Examples]:
        """What is scored, oldest first."""
        observer = self.observer_type(self.corpus, self.options.max_targets, stepwise=self.stepwise)
        if self.options.split == "test":
            return observer.each_year(self.plan.test, self.plan.horizon)
        return observer.each_year(sorted(self.plan.valid), self.plan.horizon, True if self._holds_out else None)

    @cached_property
    def targets(self) -> list[Examples]:
        if found := self.find_targets():
            return found
        raise CitebenchError(f"{self.data_name!r} has no target in the {self.options.split} split of these years.")

    def queries(self) -> Iterator[Query]:
        return map(unlabelled, self.targets)


def truth_table(examples: Examples, **slices: Any) -> pl.DataFrame:
    """The key, year and truth of some targets, and further columns."""
    years = examples.corpus.years[examples.rows]
    years = np.broadcast_to(years[:, None], examples.labels.shape) if examples.stepwise else years
    return examples.answer(0, year=years, truth=examples.labels, **slices).drop("prediction")


def count_errors(table: pl.DataFrame) -> dict[str, Any]:
    """The size of a slice, and the errors of its predicted counts."""
    pair = table["truth"].to_numpy(), table["prediction"].to_numpy()
    errors = {"male": metrics.male, "log_r2": metrics.log_r2, "rmsle": metrics.rmsle}
    return {"n": table.height} | {name: metric(*pair) for name, metric in errors.items()}


def within_cohorts(metric: Any, table: pl.DataFrame) -> float | None:
    """A ranking metric among the papers of each year, averaged over the years."""
    columns = table["truth"], table["prediction"].clip(0), table["year"]
    return metrics.mean_over_groups(metric, *(column.to_numpy() for column in columns))
