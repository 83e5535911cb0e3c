"""Results and sweeps, as text for a terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabulate import tabulate

from citebench.reports.boards.labels import setup
from citebench.reports.pages.html import SIMULATED
from citebench.runs import Result
from citebench.runs.runner import task_type

if TYPE_CHECKING:
    from citebench.sweeps import Summary


_FILES = {"Predictions": ".parquet", "Figure": ".svg", "Table": ".csv"}


def describe_result(result: Result) -> str:
    """What was run, the scores of the `result`, and what a reader should know about them."""
    title = f"{result.model} on {result.task}, {result.data}: {setup(result)}"
    lines = [title, "", _scores(result), ""]
    if result.simulated:
        lines.append(SIMULATED)
    lines += result.remarks
    if result.pretrained:
        lines.append(f"Pretrained: {result.pretrained}")
    if result.reduced_budget:
        lines.append(f"Reduced budget: {result.reduced_budget}")
    if seconds := result.seconds:
        lines.append(f"Fit in {seconds['fit']:.1f} s, predicted in {seconds['predict']:.1f} s.")
    if result.predictions:
        paths = {name: Path(result.predictions).with_suffix(end) for name, end in _FILES.items()}
        lines += [f"{name}: {path}" for name, path in paths.items() if path.exists()]
    return "\n".join(lines).rstrip()


def _scores(result: Result) -> str:
    labels = {metric.name: metric.label for metric in task_type(result.task).metrics}
    names = list(dict.fromkeys(name for values in result.metrics.values() for name in values))
    rows = [[part, *map(values.get, names)] for part, values in result.metrics.items()]
    headers = ["", *(labels.get(name, name) for name in names)]
    return tabulate(rows, headers, floatfmt=".4f", intfmt=",", missingval="-")


def describe_sweep(summary: "Summary") -> str:
    """The pending and failed runs of a `summary`, and its counts."""
    lines = [f"To run: {name}" for name in summary.pending]
    lines += [f"Failed: {name}. {cause}" for name, cause in summary.failed.items()]
    if any(result.simulated for result in summary.ran + summary.current):
        lines.append(SIMULATED)
    counts = [
        f"{len(summary.ran)} ran",
        f"{len(summary.current)} current and skipped",
        f"{len(summary.failed)} failed",
    ]
    if summary.pending:
        counts.append(f"{len(summary.pending)} to run")
    return "\n".join([*lines, f"{', '.join(counts)}."])
