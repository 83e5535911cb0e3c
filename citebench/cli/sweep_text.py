"""Sweeps and searches, as text for a terminal."""

import json

from tabulate import tabulate

from citebench.errors import count_of
from citebench.reports.pages.html import SIMULATED
from citebench.runs.runner import task_type
from citebench.runs.search import Search, Trial
from citebench.sweeps import Summary


def describe_sweep(summary: Summary, *, dry_run: bool) -> str:
    """The runs of a `summary` that have no result, what a `dry_run` would prune, and counts."""
    lines = [f"To run: {name}" for name in summary.pending]
    lines += [f"Skipped: {name}. {cause}" for name, cause in summary.unsuitable.items()]
    lines += [f"Failed: {name}. {cause}" for name, cause in summary.failed.items()]
    lines += [f"{'To delete' if dry_run else 'Deleted'}: {path}" for path in summary.pruned]
    if any(result.simulated for result in summary.ran + summary.current):
        lines.append(SIMULATED)
    counts = [
        f"{len(summary.ran)} ran",
        f"{len(summary.current)} current and skipped",
        f"{len(summary.failed)} failed",
    ]
    if summary.unsuitable:
        counts.append(f"{len(summary.unsuitable)} not possible on their data")
    if summary.pending:
        counts.append(f"{len(summary.pending)} to run")
    return "\n".join([*lines, f"{', '.join(counts)}."])


def describe_search(search: Search, command: str) -> str:
    """The table of the trials of a `search`, and the `command` that tests its winner."""
    metric = task_type(search.task).ranking_metric()
    assert metric
    direction = "lower" if search.lower_is_better else "higher"
    title = (
        f"{search.model} on {search.task}: {count_of(len(search.trials), 'trial')}, "
        f"by {metric.label} on validation splits ({direction} is better)"
    )
    rows = [_row(search, number, trial) for number, trial in enumerate(search.trials, 1)]
    lines = [title, "", tabulate(rows, "keys", disable_numparse=True), ""]
    lines += [
        f"Trial {number} failed: {trial.error}"
        for number, trial in enumerate(search.trials, 1)
        if trial.error
    ]
    if search.simulated:
        lines.append(SIMULATED)
    if len(search.trials) < search.budget:
        lines.append("The search ended early, since its draws gave no new settings.")
    number = _winners_number(search)
    lines.append(f'Trial {number} wins. This tests it, as "best of {len(search.trials)}":')
    return "\n".join([*lines, f"    {command}"])


def search_as_json(search: Search) -> str:
    """The record of a `search`, with its `path` and the number of its `winner`, from 1."""
    outcome = {"path": search.path, "winner": _winners_number(search)}
    return json.dumps(search.model_dump(mode="json") | outcome)


def _winners_number(search: Search) -> int:
    return search.trials.index(search.winner) + 1


def _row(search: Search, number: int, trial: Trial) -> dict[str, str]:
    row = {"Trial": f"{number} *" if trial is search.winner else str(number)}
    for name in search.space:
        row[name] = str(trial.settings.get(name, "default"))
    if any(each.rounded for each in search.trials):
        row["Rounded"] = "yes" if trial.whole_counts else "no"
    scores = {window.name: trial.scores.get(window.name) for window in search.windows}
    if len(scores) > 1:
        scores["Mean"] = trial.score
    row |= {name: "-" if score is None else f"{score:.4f}" for name, score in scores.items()}
    return row | {"Seconds": f"{trial.seconds:.1f}"}
