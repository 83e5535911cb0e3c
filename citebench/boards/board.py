"""A board: comparable results, with the seeds of each model gathered into a row."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from citebench.boards.labels import LOWER_IS_BETTER
from citebench.runs import Result


@dataclass(frozen=True)
class Row:
    """The runs of one model with one set of settings."""

    runs: list[Result]

    @property
    def first(self) -> Result:
        return self.runs[0]

    def values(self, slice_name: str, metric: str) -> list[float]:
        """The metric in each run that defines it."""
        found = (run.metrics.get(slice_name, {}).get(metric) for run in self.runs)
        return [value for value in found if value is not None]


def group(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    """Results by key, in the order of the keys."""
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(sorted(groups.items()))


def ranked_rows(results: list[Result]) -> list[Row]:
    """The rows of one board, best first."""
    by_model = group(results, lambda run: f"{run.model} {run.configuration}")
    # A copied file is not one more seed.
    rows = [Row([*{run.seed: run for run in runs}.values()]) for runs in by_model.values()]
    metric = results[0].ranked_by
    if metric is None:
        return rows
    sign = 1 if metric in LOWER_IS_BETTER else -1
    return sorted(rows, key=lambda row: sign * fmean(row.values("total", metric) or [sign * float("inf")]))


def row_name(row: Row, rows: list[Row]) -> str:
    """The model's name, with what sets this row apart from its defaults and from the board's other rows."""
    run = row.first
    changes = [f"{name}={_typed(value)}" for name, value in run.changed_settings.items()]
    alike = [
        other
        for other in rows
        if (other.first.model, other.first.changed_settings) == (run.model, run.changed_settings)
    ]
    if len(alike) > 1:
        changes.append(f"version {run.model_version}, {run.configuration[:6]}")
    return run.model + (f" ({', '.join(changes)})" if changes else "")


def _typed(value: object) -> str:
    """A setting as `--set` takes it."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
