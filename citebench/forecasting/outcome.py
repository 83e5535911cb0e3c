"""What `predict` returns."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from citebench.reports.pages.html import Block


@dataclass
class Forecast:
    """A prediction, and what its reader should know.

    Attributes
    ----------
    table
        A row for each paper, or for each reference.
    totals
        The sums for each group, if groups were asked for.
    backtest
        The errors and totals of the same forecast made a horizon earlier.
    summary, details
        What the command line prints, and what a report adds to it.
    document
        What a `.json` output holds, where that is not the table's rows.
    """

    title: str
    table: pl.DataFrame
    summary: list[Block] = field(default_factory=list)
    details: list[Block] = field(default_factory=list)
    totals: pl.DataFrame | None = None
    backtest: dict[str, Any] = field(default_factory=dict)
    document: dict[str, Any] | None = None
