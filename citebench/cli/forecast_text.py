"""A forecast, as text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from citebench.forecasting import Forecast
from citebench.reports.escaping import plain
from citebench.reports.forecast import report_of
from citebench.reports.pages.blocks import Block, Heading, Items
from citebench.reports.pages.tables import Table

_LONGEST_CELL = 70


def describe_forecast(forecast: Forecast, written: Sequence[Path]) -> str:
    """The summary of a `forecast` and the files `written`, or its first rows if there are none."""
    report = report_of(forecast)
    blocks = [report.title(), *report.summary()]
    if written:
        blocks += [f"Wrote {path}" for path in written]
    else:
        blocks += [*report.preview(), "Nothing was written. --output FILE keeps every row."]
    return _as_text(blocks)


def _as_text(blocks: Iterable[Block]) -> str:
    lines = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", plain(text)]
            case Items(items):
                lines += [f"- {plain(str(item))}" for item in items]
            case Table(headers):
                rows = [
                    [textwrap.shorten(cell.text, _LONGEST_CELL, placeholder="...") for cell in row]
                    for row in block.cells
                ]
                lines.append(Table(headers, rows).plain())
            case str():
                lines.append(plain(block))
    return "\n".join(lines)
