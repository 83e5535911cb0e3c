"""A board: comparable results, with the seeds of each model gathered into a row."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import TypeVar

import numpy as np
import polars as pl

from citebench import metrics
from citebench.errors import CitebenchError
from citebench.metrics import bootstrap
from citebench.reports.boards.labels import setup
from citebench.runs import Result
from citebench.tasks.sampling import lottery

SIGNIFICANT = 0.05
# More papers than this are resampled in as many random blocks, which keeps a board of any size quick.
_MOST_UNITS = 2000
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Row:
    """The runs of one model with one set of settings, by seed."""

    runs: list[Result]
    name: str

    @property
    def first(self) -> Result:
        return self.runs[0]

    @property
    def seconds(self) -> float:
        return fmean(sum(run.seconds.values()) for run in self.runs)

    @property
    def marks(self) -> str:
        return "†" * bool(self.first.reduced_budget) + "‡" * bool(self.first.pretrained)

    @cached_property
    def table(self) -> pl.DataFrame:
        """The predictions of its first seed."""
        return self.first.table()

    def mean(self, slice_name: str, metric: str) -> float | None:
        values = self._values(slice_name, metric)
        return fmean(values) if values else None

    def spread(self, slice_name: str, metric: str) -> float | None:
        """The standard deviation over seeds."""
        values = self._values(slice_name, metric)
        return stdev(values) if len(values) > 1 else None

    def score(self, digits: int = 4) -> str:
        """The ranking metric, with its spread."""
        mean, spread = (of("total", self.first.ranked_by or "") for of in (self.mean, self.spread))
        return (
            ""
            if mean is None
            else f"{mean:.{digits}f}" + ("" if spread is None else f" ± {spread:.{digits}f}")
        )

    def _values(self, slice_name: str, metric: str) -> list[float]:
        found = (run.metrics.get(slice_name, {}).get(metric) for run in self.runs)
        return [value for value in found if value is not None]


class Board:
    """`rows` are best first. `first` stands for what all of its results share."""

    def __init__(self, results: list[Result]) -> None:
        by_model = group(
            results, lambda run: f"{run.model} {run.configuration} {run.variant} {run.trials}"
        )
        # A copied file is not one more seed.
        seeds = [
            sorted({run.seed: run for run in runs}.values(), key=lambda run: run.seed)
            for runs in by_model.values()
        ]
        names = [_name(runs[0]) for runs in seeds]
        rows = [
            Row(
                runs,
                name
                if names.count(name) == 1
                else f"{name} (version {runs[0].model_version}, {runs[0].configuration[:6]})",
            )
            for runs, name in zip(seeds, names, strict=True)
        ]
        self.rows = sorted(rows, key=lambda row: fmean(run.loss for run in row.runs))
        self.first, self.metric = results[0], results[0].ranked_by

    @property
    def title(self) -> str:
        published = ", published protocol" * (self.first.protocol == "published")
        return f"{self.first.task} on {self.first.data}{published}"

    def interval(self, row: Row) -> tuple[float, float] | None:
        """The 95% interval of its ranking metric, over papers and seeds."""
        return bootstrap.interval(self._resampled[row]) if self._resampled else None

    def p_values(self, reference: Row, others: list[Row]) -> dict[Row, float]:
        """Whether each of the others differs from the reference: paired, and Holm-corrected among them."""
        if not self._resampled:
            return {}
        raw = [
            bootstrap.p_value(self._resampled[row], self._resampled[reference]) for row in others
        ]
        return dict(zip(others, bootstrap.holm(raw), strict=True))

    @cached_property
    def _resampled(self) -> dict[Row, bootstrap.Numbers]:
        if self.metric not in {"male", "map"}:
            return {}
        papers = self._by_paper(self.rows[0].first)
        units = (
            np.argsort(lottery(papers["id"], "bootstrap"), kind="stable").argsort() % _MOST_UNITS
        )

        def sums(run: Result) -> bootstrap.Numbers:
            own = self._by_paper(run)
            if not own.select("id", "size").equals(papers.select("id", "size")):
                raise CitebenchError(
                    f"{run.predictions} does not hold the targets of its board. Run: citebench verify"
                )
            return np.bincount(units, own["sum"]).astype(np.float64)

        each = [np.array([sums(run) for run in row.runs]) for row in self.rows]
        return dict(
            zip(
                self.rows,
                bootstrap.resampled_means(
                    each, np.bincount(units, papers["size"]).astype(np.float64)
                ),
                strict=True,
            )
        )

    def _by_paper(self, run: Result) -> pl.DataFrame:
        """The ranking metric is the total `sum` over the total `size`. A paper's steps or slots stay together."""
        table = run.table()
        if self.metric == "male":
            errors = np.abs(
                metrics.log_counts(table["truth"]) - metrics.log_counts(table["prediction"])
            )
            return (
                table.with_columns(error=errors)
                .group_by("id", maintain_order=True)
                .agg(sum=pl.col("error").sum(), size=pl.len())
            )
        papers = table.group_by("id", maintain_order=True).agg("truth", "prediction")
        precisions = [metrics.average_precision(*lists) for _, *lists in papers.iter_rows()]
        return papers.select("id", sum=pl.Series(precisions, dtype=pl.Float64), size=1).drop_nulls()


def group(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    """Items by key, in the order of the keys."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def boards_of(results: Iterable[Result]) -> list[Board]:
    """Results that are not comparable never share a board."""
    by_setup = group(
        results, lambda run: f"{run.task}\n{run.data}\n{setup(run)}\n{run.comparison_key}"
    )
    return [Board(comparable) for comparable in by_setup.values()]


def _name(run: Result) -> str:
    """The model's name, with what sets this row apart from its defaults."""
    changes = (
        [run.variant]
        if run.variant
        else [f"{name}={_typed(value)}" for name, value in run.changed_settings.items()]
    )
    changes += [f"best of {run.trials}"] if run.trials else []
    return run.model + (f" ({', '.join(changes)})" if changes else "")


def _typed(value: object) -> str:
    """A setting as `--set` takes it."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
