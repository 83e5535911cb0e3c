"""Results and sweeps, as text for a terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabulate import tabulate

from citebench.reports.boards.labels import metric_name, setup
from citebench.reports.pages.html import SIMULATED
from citebench.runs import Result

if TYPE_CHECKING:
    from citebench.sweeps import Summary


def describe_result(result: Result) -> str:
    """What was run, its scores, and what a reader should know about them."""
    names = list(dict.fromkeys(name for values in result.metrics.values() for name in values))
    rows = [
        [part, *(values.get(name) for name in names)] for part, values in result.metrics.items()
    ]
    table = tabulate(
        rows, ["", *map(metric_name, names)], floatfmt=".4f", intfmt=",", missingval="-"
    )
    lines = [f"{result.model} on {result.task}, {result.data}: {setup(result)}", "", table, ""]
    lines += [SIMULATED] * result.simulated + result.remarks
    if result.pretrained:
        lines.append(f"Pretrained: {result.pretrained}")
    if result.reduced_budget:
        lines.append(f"Reduced budget: {result.reduced_budget}")
    if result.seconds:
        lines.append(
            f"Fit in {result.seconds['fit']:.1f} s, predicted in {result.seconds['predict']:.1f} s."
        )
    if result.predictions:
        files = {"Predictions": ".parquet", "Figure": ".svg", "Table": ".csv"}
        lines += [
            f"{name}: {path}"
            for name, suffix in files.items()
            if (path := Path(result.predictions).with_suffix(suffix)).exists()
        ]
    return "\n".join(lines).rstrip()


def describe_sweep(summary: "Summary") -> str:
    lines = [
        *(f"To run: {name}" for name in summary.pending),
        *(f"Failed: {name}. {cause}" for name, cause in summary.failed.items()),
    ]
    pending = f", {len(summary.pending)} to run" * bool(summary.pending)
    simulated = [SIMULATED] * any(result.simulated for result in summary.ran + summary.current)
    return "\n".join(
        [
            *lines,
            *simulated,
            f"{len(summary.ran)} ran, {len(summary.current)} current and skipped, "
            f"{len(summary.failed)} failed{pending}.",
        ]
    )
