"""Results, as text for a terminal."""

from pathlib import Path

from tabulate import tabulate

from citebench.errors import count_of
from citebench.reports.boards.labels import setup
from citebench.reports.pages.html import SIMULATED
from citebench.runs import Result
from citebench.runs.runner import task_type

_FILES = {"Predictions": ".parquet", "Figure": ".svg", "Table": ".csv"}


def describe_result(result: Result) -> str:
    """What was run, the scores of the `result`, and what a reader should know about them."""
    title = f"{result.model} on {result.task}, {result.data}: {setup(result)}"
    lines = [title, "", _scores(result), ""]
    if result.simulated:
        lines.append(SIMULATED)
    lines += result.remarks
    if result.trials:
        lines.append(f"Its settings are the best of {count_of(result.trials, 'trial')}.")
    if result.whole_counts:
        lines.append("Its predictions are rounded to whole counts.")
    if result.pretrained:
        lines.append(f"Pretrained: {result.pretrained}")
    if result.reduced_budget:
        lines.append(f"Reduced budget: {result.reduced_budget}")
    if seconds := result.seconds:
        lines.append(f"Fit in {seconds['fit']:.1f} s, predicted in {seconds['predict']:.1f} s.")
    if spared := result.seconds.get("text"):
        lines.append(f"The cache spared it {spared:.1f} s of encoding text.")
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
