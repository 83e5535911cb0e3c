"""What the site adds to a table of rows: a search, filters, and each row's command."""

from collections.abc import Sequence
from dataclasses import replace

from citebench.reports.boards.entries import Entry
from citebench.reports.boards.rows import PRETRAINED, REDUCED_BUDGET, Row
from citebench.reports.boards.site import commands
from citebench.reports.pages.tables import Cell, Column, Table


def with_filters(table: Table, rows: Sequence[Row | Entry]) -> Table:
    """The `table` of some `rows`, with a search and with filters by kind and by each mark."""
    filters = {
        "Kind": [row.first.model_kind for row in rows],
        f"Pretrained {PRETRAINED}": ["yes" if PRETRAINED in row.marks else "no" for row in rows],
        f"Budget {REDUCED_BUDGET}": [
            "reduced" if REDUCED_BUDGET in row.marks else "full" for row in rows
        ],
        "Tuned": ["yes" if row.first.trials else "no" for row in rows],
    }
    return replace(table, search="Search models", filters=filters)


def with_commands(table: Table, rows: Sequence[Row]) -> Table:
    """The `table` of some `rows`, with a last column that shows the command of each."""
    column = Column(
        "Reproduce", commands.ABOUT, group="Commands", wide_screens=True, sortable=False
    )
    cells = [Cell("Command", command=commands.commands_of(row)) for row in rows]
    longer = [[*line, cell] for line, cell in zip(table.rows, cells, strict=True)]
    return replace(table, headers=[*table.headers, column], rows=longer)
