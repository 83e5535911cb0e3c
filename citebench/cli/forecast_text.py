"""A forecast, as text for a terminal."""

import textwrap
from collections.abc import Iterable

from citebench.reports.pages.html import Block, Heading, Items
from citebench.reports.pages.tables import Table, plain

_LONGEST_CELL = 70


def describe_blocks(blocks: Iterable[Block]) -> str:
    """All but the figures."""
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
