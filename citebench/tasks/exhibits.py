"""What a task shows beside its scores, as plain data. `citebench.reports` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class GroupedLines:
    """A figure of many small lines, in groups.

    Attributes
    ----------
    groups
        For each group's title, its lines by name. A line is a list of values from 0 to 1.
    across, up
        What the two axes show.
    """

    groups: dict[str, dict[str, Sequence[float]]]
    across: str
    up: str


Exhibit = GroupedLines | pl.DataFrame
