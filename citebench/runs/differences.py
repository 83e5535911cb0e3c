"""How a run that was done again differs from its stored result."""

import math
from dataclasses import dataclass
from typing import Any, SupportsFloat

from citebench.errors import CitebenchError
from citebench.runs.record import Result
from citebench.tasks import Task
from citebench.tasks.predictions import SCORED


@dataclass(frozen=True)
class Difference:
    """One thing that differs: a `sentence` on it, and whether it `is_tolerated`."""

    sentence: str
    is_tolerated: bool


def of_predictions(
    problem: Task, stored: Result, again: Result, tolerance: float
) -> list[Difference]:
    """How each scored column of a `problem` differs between a `stored` result and its run `again`.

    The `tolerance` bounds the sum of the absolute differences over that of the stored values.
    """
    before, after = stored.table(), again.table()
    columns, new_columns = (sorted(table.select(SCORED).columns) for table in (before, after))
    if columns != new_columns:
        raise CitebenchError(f"It has the columns {columns}, but the rerun gives {new_columns}.")
    differences = []
    for column in columns:
        gaps = (after[column] - before[column]).abs()
        if not (differing := (gaps > 0).sum()):
            continue
        share = _share(gaps.sum(), before[column].abs().sum())
        row = gaps.arg_max()
        assert row is not None
        target = ", ".join(f"{name} {before[name][row]!r}" for name in problem.key)
        sentence = (
            f"{column}: {differing:,} of {len(gaps):,} differ, by {_against(share, tolerance)}. "
            f"The furthest is {target}: {before[column][row]:.6g} stored, "
            f"{after[column][row]:.6g} in the rerun."
        )
        differences.append(Difference(sentence, share <= tolerance))
    return differences


def of_score(problem: Task, stored: Result, again: Result, tolerance: float) -> list[Difference]:
    """The same for the metric that ranks the `problem`, if it has one and that differs.

    The `tolerance` is a share of the `stored` score. `again` is the rerun.
    """
    if (metric := problem.ranking_metric()) is None:
        return []
    before, after = metric.of(stored.table()), metric.of(again.table())
    if before == after:
        return []
    if before is None or after is None:
        return [Difference(f"{metric.label}: {before} stored, {after} in the rerun.", False)]
    share = _share(abs(after - before), abs(before))
    sentence = (
        f"{metric.label}: {before:.4f} stored, {after:.4f} in the rerun. "
        f"That differs by {_against(share, tolerance)}."
    )
    return [Difference(sentence, share <= tolerance)]


def of_machines(stored: Result, again: Result) -> list[Difference]:
    """The software and hardware in which a `stored` result and its run `again` differ."""
    before, after = _machine(stored), _machine(again)
    return [
        Difference(f"{name}: {value!r} stored, {after[name]!r} in the rerun.", True)
        for name, value in before.items()
        if after.get(name, value) != value
    ]


def _machine(result: Result) -> dict[str, Any]:
    # By default, the hardware decides the precision of a network and that of its text encoder.
    precisions = {
        name: value
        for name, value in result.details.items()
        if name in ("precision", "text_precision")
    }
    return result.versions | result.hardware | precisions


def _share(gap: SupportsFloat, size: SupportsFloat) -> float:
    return float(gap) / float(size) if size else math.inf


def _against(share: float, tolerance: float) -> str:
    verdict = "within" if share <= tolerance else "beyond"
    return f"{100 * share:.3g}%, {verdict} the tolerance of {100 * tolerance:g}%"
