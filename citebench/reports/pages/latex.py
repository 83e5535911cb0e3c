"""Tables as LaTeX that fits the width of a paper, and needs only the package booktabs."""

import textwrap
from dataclasses import dataclass

from citebench.reports.escaping import latex, plain
from citebench.reports.pages.tables import RANK, Cell, Table

# Widths are in characters. At 10 points a line of 16 cm holds this many, even if many are capitals.
_LINE_WIDTH = 85
_COLUMN_GAP = 2.4
_NARROWEST_WRAPPED_TITLE = 10


@dataclass(frozen=True)
class _Column:
    title: str
    cells: list[Cell]
    has_numbers: bool

    @property
    def alignment(self) -> str:
        return "r" if self.has_numbers else "l"

    @property
    def title_lines(self) -> list[str]:
        room = max([_NARROWEST_WRAPPED_TITLE, *(len(cell.text) for cell in self.cells)])
        title = plain(self.title)
        return textwrap.wrap(title, room, break_long_words=False, break_on_hyphens=False)

    @property
    def width(self) -> float:
        texts = [*self.title_lines, *(cell.text for cell in self.cells)]
        return max(map(len, texts), default=0) + _COLUMN_GAP

    def heading(self) -> str:
        lines = r" \\ ".join(map(latex, self.title_lines))
        is_wrapped = len(self.title_lines) > 1
        return rf"\shortstack[{self.alignment}]{{{lines}}}" if is_wrapped else lines


def latex_table(table: Table) -> str:
    """The `table` as a `tabular`. If it is too wide, it is several, and each names the rows."""
    rows = table.cells
    columns = [
        _Column(title, [row[place] for row in rows], style in ("rank", "n"))
        for place, (title, style) in enumerate(zip(table.titles, table.styles(), strict=True))
    ]
    naming = _naming_columns(table)
    parts = _split_to_fit(columns[:naming], columns[naming:])
    return "\n\n\\bigskip\n".join(map(_tabular, parts))


def _naming_columns(table: Table) -> int:
    """How many of the first columns it takes to tell the rows apart by more than their ranks."""
    count = 2 if table.titles[0] == RANK else 1
    rows = {tuple(row) for row in table.texts}
    while len({row[:count] for row in rows}) < len(rows):
        count += 1
    return count


def _split_to_fit(names: list[_Column], others: list[_Column]) -> list[list[_Column]]:
    parts = [[*names, *others[:1]]]
    for column in others[1:]:
        if sum(each.width for each in parts[-1]) + column.width > _LINE_WIDTH:
            parts.append([*names])
        parts[-1].append(column)
    return parts


def _tabular(columns: list[_Column]) -> str:
    rows = zip(*(map(_cell, column.cells) for column in columns), strict=True)
    lines = [
        rf"\begin{{tabular}}{{{''.join(column.alignment for column in columns)}}}",
        r"\toprule",
        " & ".join(column.heading() for column in columns) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{latex(cell.text)}}}" if cell.bold else latex(cell.text)
