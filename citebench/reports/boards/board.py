"""A board: comparable results, with the seeds of each model gathered into a row."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TypeVar

import numpy as np
import polars as pl

from citebench._support.files import digest
from citebench.data.corpus import rows_of
from citebench.metrics import bootstrap
from citebench.reports.boards.labels import full_row_name, row_name, setup
from citebench.reports.boards.scoring import installed_task, rescored
from citebench.runs import Result
from citebench.tasks.sampling import lottery

log = logging.getLogger("citebench")
SIGNIFICANT = 0.05
REDUCED_BUDGET = "†"
PRETRAINED = "‡"
# More papers than this are resampled in as many random blocks, which keeps any board quick.
_MOST_UNITS = 2000
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Row:
    """The `runs` of one program with one set of settings, by seed, and their `name`."""

    runs: list[Result]
    name: str

    @property
    def first(self) -> Result:
        """The run with the lowest seed."""
        return self.runs[0]

    @property
    def seconds(self) -> float:
        """The mean time to fit and predict."""
        return fmean(sum(run.seconds.values()) for run in self.runs)

    @property
    def marks(self) -> str:
        """The signs for a reduced budget and a pretrained encoder, where they apply."""
        notes = {REDUCED_BUDGET: self.first.reduced_budget, PRETRAINED: self.first.pretrained}
        return "".join(mark for mark, note in notes.items() if note)

    @property
    def marked_name(self) -> str:
        """The name, followed by the marks."""
        return f"{self.name} {self.marks}".strip()

    def values(self, metric: str, part: str = "total") -> list[float]:
        """The `metric` on a `part` of the targets, for each seed where it is defined."""
        found = (run.metrics.get(part, {}).get(metric) for run in self.runs)
        return [value for value in found if value is not None]

    def mean(self, metric: str, part: str = "total") -> float | None:
        """The mean over seeds of the `metric` on a `part` of the targets."""
        values = self.values(metric, part)
        return fmean(values) if values else None

    def spread(self, metric: str) -> float | None:
        """The standard deviation of the `metric` over seeds."""
        values = self.values(metric)
        return stdev(values) if len(values) > 1 else None

    def score(self, metric: str, digits: int = 4) -> str:
        """The mean and the spread of the `metric`, each with so many `digits`."""
        known = [value for value in (self.mean(metric), self.spread(metric)) if value is not None]
        return " ± ".join(f"{value:.{digits}f}" for value in known)


class Board:
    """Some comparable `results`, scored from their predictions.

    Attributes
    ----------
    task
        The class of their task.
    metric
        What the board is ranked by, or None.
    rows
        The rows, best first.
    first
        One result, which stands for what they all share.
    """

    def __init__(self, results: Sequence[Result]) -> None:
        self.task = installed_task(results[0])
        self.metric = self.task.ranking_metric()
        # Each file is read once, and the tables of only one board are in memory at a time.
        tables = {run.predictions: run.table() for run in results}
        scored = rescored(self.task, [run.holding(tables[run.predictions]) for run in results])
        self.first = scored[0]
        self.rows = sorted(_rows_of(scored), key=self.loss)
        self._resampled = self._resample(tables)

    @property
    def title(self) -> str:
        """The task and the data, and the protocol unless it is the strict one."""
        title = f"{self.first.task} on {self.first.data}"
        return f"{title}, published protocol" if self.first.protocol == "published" else title

    @property
    def key(self) -> str:
        """A hash that no other board has."""
        return digest(board_of(self.first))

    def label(self, metric: str) -> str:
        """How the task writes the `metric` of that name."""
        return next((each.label for each in self.task.metrics if each.name == metric), metric)

    def loss(self, row: Row) -> float:
        """The ranking metric of a `row`, signed so that lower is better; infinite if undefined."""
        if self.metric is None or len(values := row.values(self.metric.name)) < len(row.runs):
            return math.inf
        return fmean(values) if self.metric.lower_is_better else -fmean(values)

    def interval(self, row: Row) -> tuple[float, float] | None:
        """The 95% interval of the ranking metric of a `row`, if that is a mean over papers."""
        return bootstrap.interval(self._resampled[row]) if self._resampled else None

    def p_values(self, reference: Row, others: Sequence[Row]) -> dict[Row, float]:
        """Paired tests of the `others` against the `reference`, Holm-corrected among them.

        There are none unless the ranking metric is a mean over papers.
        """
        if not (means := self._resampled):
            return {}
        raw = [bootstrap.p_value(means[row], means[reference]) for row in others]
        return dict(zip(others, bootstrap.holm(raw), strict=True))

    def _resample(self, tables: dict[str | None, pl.DataFrame]) -> dict[Row, bootstrap.Numbers]:
        if self.metric is None or self.metric.compute:
            return {}
        in_order = [tables[run.predictions] for row in self.rows for run in row.runs]
        sums, sizes = _by_unit([self.metric.by_paper(table) for table in in_order])
        ends = np.cumsum([len(row.runs) for row in self.rows])
        means = bootstrap.resampled_means(np.split(sums, ends[:-1]), sizes)
        return dict(zip(self.rows, means, strict=True)) if np.isfinite(means).all() else {}


def group(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    """The `items` by their `key`, in the order of the keys."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def board_of(result: Result) -> str:
    """Equal for a `result` and another exactly when they are comparable, and share a board."""
    return f"{result.task}\n{result.data}\n{setup(result)}\n{result.comparison_key}"


def row_of(result: Result) -> str:
    """Equal for a `result` and another of its board exactly when only their seeds differ."""
    return f"{result.model} {result.configuration} {result.variant} {result.trials}"


def boards_of(results: Iterable[Result]) -> list[Board]:
    """The boards that the `results` make."""
    return [Board(comparable) for comparable in group(results, board_of).values()]


def _rows_of(results: Iterable[Result]) -> list[Row]:
    seeds = [_one_for_each_seed(runs) for runs in group(results, row_of).values()]
    uses = Counter(row_name(runs[0]) for runs in seeds)
    return [
        Row(runs, row_name(runs[0]) if uses[row_name(runs[0])] == 1 else full_row_name(runs[0]))
        for runs in seeds
    ]


def _one_for_each_seed(runs: Iterable[Result]) -> list[Result]:
    """A copied file is not one more seed."""
    by_seed: dict[int, Result] = {}
    for run in runs:
        kept = by_seed.setdefault(run.seed, run)
        if kept.metrics != run.metrics:
            log.warning(
                f"{run.predictions} is left out: it repeats the run {kept.predictions}, "
                "with other scores."
            )
    return [by_seed[seed] for seed in sorted(by_seed)]


def _by_unit(papers: Sequence[pl.DataFrame]) -> tuple[bootstrap.Numbers, bootstrap.Numbers]:
    """The sums and the sizes of each run's `papers`, as runs x units. A paper is never split."""
    first = papers[0]["id"]
    # Runs nearly always have the same papers in the same order, and then share the work.
    unlike = [own["id"] for own in papers if not own["id"].equals(first)]
    ids = pl.concat([first, *unlike]).unique().sort()
    units = np.argsort(lottery(ids, "bootstrap"), kind="stable").argsort() % _MOST_UNITS
    usual = units[rows_of(first, ids)]
    placed = [
        usual if own["id"].equals(first) else units[rows_of(own["id"], ids)] for own in papers
    ]

    def totals(column: str) -> bootstrap.Numbers:
        count = min(len(ids), _MOST_UNITS)
        pairs = zip(placed, papers, strict=True)
        return np.array([np.bincount(unit, own[column], count) for unit, own in pairs])

    return totals("sum"), totals("size")
