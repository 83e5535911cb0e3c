"""What the forecasting tasks share: their years, training examples, queries and truth."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from citebench import metrics
from citebench.corpus import Corpus
from citebench.datasets import Data, Dataset, open_dataset
from citebench.errors import CitebenchError
from citebench.tasks.examples import Examples, Query, Training
from citebench.tasks.observer import Observer, unlabelled
from citebench.tasks.predictions import has_intervals
from citebench.tasks.task import Options, Task
from citebench.tasks.years import choose_years


@dataclass(frozen=True)
class Plan:
    """The observation years of a task. Training observes `train` and any year before it."""

    horizon: int
    train: int
    valid: Sequence[int]
    test: Sequence[int]

    @property
    def holds_out(self) -> bool:
        """Where training and validation observe the same year, they must not share papers."""
        return self.valid[0] == self.train


class ForecastTask(Task):
    """A task that cuts a corpus at a year and predicts the citations that follow."""

    observer_type = Observer
    stepwise = False

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        dataset = open_dataset(data, options.last_full_year, holds="corpus")
        self.corpus: Corpus = dataset.corpus
        corpus = self.corpus
        self.adopt(dataset)
        self.plan = plan = self.make_plan(dataset, options)
        self.years = {"test": plan.test[-1], "horizon": plan.horizon, "train": plan.train, "valid": plan.valid[0]}
        if len(plan.test) > 1:
            self.years["first test"] = plan.test[0]
        self.data_facts = {
            "papers": len(corpus),
            "citations": corpus.citations.height,
            "last_full_year": corpus.last_full_year,
            "counts": corpus.which_counts(),
            "dropped_citations": asdict(corpus.dropped),
        }
        self.remarks = corpus.remarks()
        if dataset.horizon is None and None in {options.test_year, options.horizon}:
            self.remarks.append(f"Chosen from the data: test year {plan.test[-1]}, horizon {plan.horizon}.")

    @classmethod
    def make_plan(cls, dataset: Dataset[Corpus], options: Options) -> Plan:
        year, horizon = choose_years(dataset, options)
        if options.protocol == "strict":
            return cls.strict_plan(dataset.corpus, horizon, [year])
        return Plan(horizon, year - horizon, [year - ceil(3 * horizon / 5)], [year])

    @classmethod
    def strict_plan(cls, corpus: Corpus, horizon: int, test: Sequence[int]) -> Plan:
        """Training and validation end with the labels that are known in the first test year."""
        return Plan(horizon, test[0] - horizon, [test[0] - horizon], test)

    def training(self) -> Training:
        return training_for(
            self.corpus, self.plan, self.observer_type, self.options.max_targets, stepwise=self.stepwise
        )

    def find_targets(self) -> list[Examples]:
        """What is scored, oldest first."""
        observer = self.observer_type(self.corpus, self.options.max_targets, stepwise=self.stepwise)
        if self.options.split == "test":
            return observer.each_year(self.plan.test, self.plan.horizon)
        return observer.each_year(sorted(self.plan.valid), self.plan.horizon, True if self.plan.holds_out else None)

    @cached_property
    def targets(self) -> list[Examples]:
        if found := self.find_targets():
            return found
        raise CitebenchError(f"{self.data_name!r} has no target in the {self.options.split} split of these years.")

    def queries(self) -> Iterator[Query]:
        return map(unlabelled, self.targets)


def training_for(
    corpus: Corpus, plan: Plan, observer_type: type[Observer], max_targets: int | None, *, stepwise: bool
) -> Training:
    """The source of a plan's examples. It holds nothing past the last label that the plan allows."""
    source = observer_type(corpus.cut(plan.valid[0] + plan.horizon), max_targets, stepwise=stepwise)
    training = Training(
        lambda year, horizon: source.examples(year, horizon, False if plan.holds_out else None),
        lambda: source.each_year(plan.valid, plan.horizon, True if plan.holds_out else None),
        corpus.first_counted_year,
        plan.train,
        plan.horizon,
        # Under a published protocol the later years are those of validation and test.
        plan.train + plan.horizon - 1 if plan.holds_out else plan.train,
    )
    if not training.recent(1):
        raise CitebenchError(
            f"There is no training target up to {plan.train}." + " Raise --max-targets." * bool(max_targets)
        )
    training.cuts_used.clear()
    return training


def truth_table(examples: Examples, **slices: Any) -> pl.DataFrame:
    """The key, year and truth of some targets, and further columns."""
    years = examples.corpus.years[examples.rows]
    years = np.broadcast_to(years[:, None], examples.labels.shape) if examples.stepwise else years
    return examples.answer(0, year=years, truth=examples.labels, **slices).drop("prediction")


def count_errors(table: pl.DataFrame) -> dict[str, Any]:
    """The size of a slice, and the errors of its predicted counts."""
    pair = table["truth"].to_numpy(), table["prediction"].to_numpy()
    errors = {"male": metrics.male, "log_r2": metrics.log_r2, "rmsle": metrics.rmsle}
    scores = {"n": table.height} | {name: metric(*pair) for name, metric in errors.items()}
    if not has_intervals(table):
        return scores
    # Most papers stay at 0, which any interval covers.
    cited = table.filter(pl.col("prediction") >= 1)
    return scores | {
        "pinball": metrics.pinball(pair[0], {0.1: table["lower"], 0.5: pair[1], 0.9: table["upper"]}),
        "coverage": metrics.coverage(*table.select("truth", "lower", "upper")),
        "coverage_cited": metrics.coverage(*cited.select("truth", "lower", "upper")),
    }


def within_cohorts(metric: Any, table: pl.DataFrame) -> float | None:
    """A ranking metric among the papers of each year, averaged over the years."""
    columns = table["truth"], table["prediction"].clip(0), table["year"]
    return metrics.mean_over_groups(metric, *(column.to_numpy() for column in columns))
