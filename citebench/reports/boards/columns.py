"""The columns and cells that boards and rankings share, with what each column means."""

import re
from collections.abc import Callable, Sequence
from math import ceil
from statistics import median

from citebench.metrics import Metric
from citebench.reports.boards.labels import interval_as_text
from citebench.reports.boards.manual import excerpts
from citebench.reports.boards.notes import is_own_design
from citebench.reports.pages.tables import Cell, Column
from citebench.runs import Result

ModelLink = Callable[[str], str]
Interval = tuple[float, float]
OTHER_METRICS = "Other metrics"
# A few very bad rows would squeeze the bars of all the others into one spot.
_SHARE_WITH_BARS = 0.8
_LEAST_MARGIN = 0.1


def term(name: str) -> str:
    """What the glossary says of the term with this `name`."""
    return excerpts().terms[name]


def metric_meaning(name: str) -> str:
    """The definition of the metric with this `name`, if the manual has one."""
    return excerpts().metrics.get(name, "")


def slice_meaning(name: str) -> str:
    """The definition of the slice with this `name`, if the manual has one."""
    numbered = re.sub(r"_\d+$", "_k", name)  # one entry stands for step_1, step_2 and so on
    return excerpts().slices.get(name) or excerpts().slices.get(numbered, "")


def direction(metric: Metric) -> str:
    """Which way a `metric` is better, in words; nothing if it only describes."""
    hints = {True: "lower is better", False: "higher is better", None: ""}
    return hints[metric.lower_is_better]


def metric_column(metric: Metric) -> Column:
    """The column of a `metric`, which sorts the best value first."""
    meaning, rises = metric_meaning(metric.name), metric.lower_is_better is False
    return Column(metric.label, meaning, hint=direction(metric), highest_first=rises)


def kind_column() -> Column:
    """The column that says where a model comes from."""
    kinds = " ".join(f"{kind}: {text}" for kind, text in excerpts().kinds.items())
    return Column("Kind", kinds, group="Kind", wide_screens=True)


def margin_column() -> Column:
    """The column of each row's distance from the first."""
    meaning = "How much worse the row's score is than that of the first row."
    # The score gives the same order. Here the first row's cell is empty, and would sort last.
    return Column("Behind #1", meaning, sortable=False)


def significance_column(title: str, meaning: str) -> Column:
    """A column of intervals or tests, with this `title` and `meaning`."""
    return Column(title, meaning, group="Significance", wide_screens=True)


def interval_column(what: str) -> Column:
    """The column of the intervals of `what`."""
    bars = "The bars share one scale, and a row that lies far behind the others has none."
    return significance_column("95% interval", f"The 95% interval of {what}. {bars}")


def name_cell(name: str, run: Result, link: ModelLink | None) -> Cell:
    """The `name` of the row of a `run`. `link` gives the page of a model."""
    return Cell(name, link(run.model) if link else None, badge="ours" if is_own_design(run) else "")


def interval_cells(scores: Sequence[tuple[float | None, Interval | None]]) -> list[Cell]:
    """For the value and interval of each of the `scores`, best first, the interval with its bar."""
    values = [value for value, _ in scores if value is not None]
    usual = values[: ceil(_SHARE_WITH_BARS * len(values))] or [0]
    reach = median([(ends[1] - ends[0]) / 2 for _, ends in scores if ends] or [0])
    margin = max(reach, _LEAST_MARGIN * (max(usual) - min(usual))) or 1
    start, end = min(usual) - margin, max(usual) + margin

    def place(value: float) -> float:
        return min(max((value - start) / (end - start), 0), 1)

    cells = []
    for value, ends in scores:
        span = None
        if value is not None and start <= value <= end:
            low, high = ends or (value, value)
            span = place(low), place(value), place(high)
        cells.append(Cell(interval_as_text(ends), span=span))
    return cells
