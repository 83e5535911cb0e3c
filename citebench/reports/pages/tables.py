"""Tables, and how they are written as Markdown, CSV and plain text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from urllib.parse import quote

import polars as pl
from tabulate import tabulate

from citebench.reports.escaping import markdown, plain, spreadsheet

_DECIMALS = 3
_WHOLE_FROM = 1000
_FIGURE = r"[-+]?\d[\d,]*(\.\d+)?(e[-+]\d+)?%?"
# A number, perhaps with its spread, the other end of its range, or a remark in brackets.
_NUMBER = re.compile(rf"{_FIGURE}( (±|to|of) {_FIGURE})?( \(.*\))?")
# Browsers are slow on tables with more rows than this.
_MOST_ROWS_AS_HTML = 1000
# A column with longer text than this is wrapped.
_LONGEST_UNWRAPPED = 24
_LONGEST_UNWRAPPED_NAME = 16
RANK = "#"


@dataclass(frozen=True)
class Cell:
    """Some `text`, which may have a `link` to a page or be `bold`. Only HTML shows the rest.

    Attributes
    ----------
    badge
        A word in a small box after the text.
    span
        A bar before the text: the start of a range, a point in it and its end, each from 0 to 1.
    command
        A command to copy. The text is then a button that shows it.
    download
        Whether a browser should save the linked file, and not open it.
    """

    text: str
    link: str | None = None
    bold: bool = False
    _: KW_ONLY
    badge: str = ""
    span: tuple[float, float, float] | None = None
    command: str = ""
    download: bool = False

    @classmethod
    def of(cls, content: "str | Cell") -> "Cell":
        """The `content` as a cell."""
        return content if isinstance(content, Cell) else cls(content)

    def markdown(self) -> str:
        """The cell as Markdown."""
        text = markdown(self.text)
        if self.link:
            return f"[{text}]({quote(self.link)})"
        return f"**{text}**" if self.bold else text


@dataclass(frozen=True)
class Column:
    """The `title` of a column, and how an HTML page treats it.

    Attributes
    ----------
    meaning
        What it holds. The title shows that as a tooltip, and a list below the table has it too.
    hint
        A few words in small type below the title.
    group
        A set of columns that the reader switches on and off. It is off at first.
    wide_screens
        Whether its group is on at first where the screen is as wide as a laptop's.
    highest_first
        Whether the first click sorts from the highest value down.
    sortable
        Whether a click sorts at all.
    """

    title: str
    meaning: str = ""
    _: KW_ONLY
    hint: str = ""
    group: str = ""
    wide_screens: bool = False
    highest_first: bool = False
    sortable: bool = True


@dataclass(frozen=True)
class Table:
    """Text in `rows` under `headers`, which each format escapes in its own way.

    In HTML a reader can sort it, and its numbers are right-aligned. The column that names the rows
    stays in view. That is the first one, or the one after a first column called `RANK`.

    Attributes
    ----------
    search
        If given, an HTML page has a search box with this hint in it.
    filters
        For each menu that filters the rows, by its label, the value of each row.
    at_first
        If given, HTML shows this many rows until the reader asks for more. The search and the
        sorting still cover all rows. Rows after the first 1,000 are then stored as plain text,
        which keeps a page of 100,000 rows quick.
    """

    headers: Sequence[str | Column]
    rows: Sequence[Sequence[str | Cell]]
    _: KW_ONLY
    search: str = ""
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    at_first: int | None = None

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Table":
        """A table of the `frame`, with its numbers rounded for people to read."""
        return cls(frame.columns, [[written(value) for value in row] for row in frame.iter_rows()])

    @property
    def cells(self) -> list[list[Cell]]:
        """The rows, with each text as a cell."""
        return [[Cell.of(content) for content in row] for row in self.rows]

    @property
    def columns(self) -> list[Column]:
        """The headers, with each text as a column."""
        return [Column(each) if isinstance(each, str) else each for each in self.headers]

    @property
    def titles(self) -> list[str]:
        """The text of each header."""
        return [column.title for column in self.columns]

    @cached_property
    def texts(self) -> list[list[str]]:
        """The text of each cell, by row."""
        return [[each if isinstance(each, str) else each.text for each in row] for row in self.rows]

    @property
    def rows_as_html(self) -> int:
        """How many of the rows a page holds as HTML."""
        return _MOST_ROWS_AS_HTML if self.at_first else len(self.rows)

    def styles(self) -> list[str]:
        """For each column, its class in HTML: `rank`, `name`, `n` for numbers, `long`, or none."""
        texts = [{row[place] for row in self.texts} for place in range(len(self.headers))]
        ranks = ["rank"] if self.titles[0] == RANK else []
        names, *others = texts[len(ranks) :]
        wraps = any(len(name) > _LONGEST_UNWRAPPED_NAME for name in names)
        return [*ranks, "name long" if wraps else "name", *map(_style_of, others)]

    def markdown(self) -> str:
        """The table in GitHub's Markdown."""
        headers = [markdown(title) for title in self.titles]
        rows = [[cell.markdown() for cell in row] for row in self.cells]
        return tabulate(rows, headers, tablefmt="github", disable_numparse=True)

    def csv(self) -> str:
        """The table as CSV that is safe to open in a spreadsheet."""
        schema = dict.fromkeys(self.titles, pl.String)
        return spreadsheet(pl.DataFrame(self.texts, schema, orient="row"))

    def plain(self) -> str:
        """The table for a terminal."""
        rows = [[*map(plain, row)] for row in self.texts]
        return tabulate(rows, [*map(plain, self.titles)], disable_numparse=True)


def _style_of(texts: set[str]) -> str:
    if all(_NUMBER.fullmatch(text) for text in texts if text):
        return "n"
    return "long" if max(map(len, texts)) > _LONGEST_UNWRAPPED else ""


def written(value: object) -> str:
    """A `value` for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= _WHOLE_FROM else f"{round(value, _DECIMALS):g}"
    return "" if value is None else str(value)
