"""Results and data sets, as text for a terminal."""

from typing import Any

from tabulate import tabulate

from citebench.boards.labels import metric_name, setup
from citebench.runs import Result

_SIMULATED = "The data is simulated, and says nothing about real citations."


def describe_result(result: Result) -> str:
    """What was run, its scores, and what a reader should know about them."""
    names = list(dict.fromkeys(name for values in result.metrics.values() for name in values))
    rows = [[part, *(values.get(name) for name in names)] for part, values in result.metrics.items()]
    table = tabulate(rows, ["", *map(metric_name, names)], floatfmt=".4f", intfmt=",", missingval="-")
    lines = [f"{result.model} on {result.task}, {result.data}: {setup(result)}", "", table, ""]
    if result.simulated:
        lines.append(_SIMULATED)
    lines += result.remarks
    if result.pretrained:
        lines.append(f"Pretrained: {result.pretrained}")
    if result.reduced_budget:
        lines.append(f"Reduced budget: {result.reduced_budget}")
    if result.seconds:
        lines.append(f"Fit in {result.seconds['fit']:.1f} s, predicted in {result.seconds['predict']:.1f} s.")
    if result.predictions:
        lines.append(f"Predictions: {result.predictions}")
    return "\n".join(lines).rstrip()


def describe_data(facts: dict[str, Any]) -> str:
    """The facts of `citebench.info`."""
    rows = [
        ("Data set", facts["name"]),
        ("Papers", f"{facts['papers']:,}"),
        ("Citations", f"{facts['citations']:,}"),
        ("Years", f"{facts['first_year']}-{facts['last_year']}"),
        ("Last full year", facts["last_full_year"]),
        ("Coverage", ", ".join(f"{name} {share:.0%}" for name, share in facts["coverage"].items())),
        ("Fingerprint", facts["fingerprint"]),
        ("Credit", facts["credit"]),
    ]
    table = tabulate([row for row in rows if row[1]], tablefmt="plain", disable_numparse=True)
    return "\n".join([table, *([_SIMULATED] if facts["simulated"] else []), *facts["remarks"]])
