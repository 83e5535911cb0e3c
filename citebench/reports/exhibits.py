"""Draws what a task shows beside its scores."""

from citebench.reports.pages.charts import sequences_by_cluster
from citebench.reports.pages.html import Figure
from citebench.reports.pages.tables import spreadsheet
from citebench.tasks.exhibits import Exhibit, GroupedLines


def figure_of(caption: str, exhibit: GroupedLines) -> Figure:
    """An `exhibit` as a block of a page, under its `caption`."""
    lines = [
        (number, name, values)
        for number, group in enumerate(exhibit.groups.values(), 1)
        for name, values in group.items()
    ]
    return Figure(caption, sequences_by_cluster(lines))


def exhibit_file(exhibit: Exhibit) -> tuple[str, str]:
    """The suffix and the text of the file that holds an `exhibit`."""
    if isinstance(exhibit, GroupedLines):
        return ".svg", figure_of("", exhibit).svg
    return ".csv", spreadsheet(exhibit)
