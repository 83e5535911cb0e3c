"""Tables as Markdown, LaTeX and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

import polars as pl
from tabulate import tabulate

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "$^{*}$",
    "±": r"$\pm$",
    "²": "$^2$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
} | {character: f"\\{character}" for character in "&%$#_{}"}
_MINUS = r"(?<![^\s(])-(?=\d)"
# An underscore within a word is no emphasis.
_MARKDOWN = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
_FORMULA = r"^(\s*[=+@-]|[\t\r])"
_DECIMALS = 3
_WHOLE_FROM = 1000


@dataclass(frozen=True)
class Cell:
    """Some `text`, which may have a `link` to a page or be `bold`."""

    text: str
    link: str | None = None
    bold: bool = False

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

    def latex(self) -> str:
        """The cell as LaTeX."""
        return rf"\textbf{{{latex(self.text)}}}" if self.bold else latex(self.text)


@dataclass(frozen=True)
class Table:
    """Text in `rows` under `headers`, which each format escapes in its own way."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Table":
        """A table of the `frame`, with its numbers rounded for people to read."""
        return cls(frame.columns, [[written(value) for value in row] for row in frame.iter_rows()])

    @property
    def cells(self) -> list[list[Cell]]:
        """The rows, with each text as a cell."""
        return [[Cell.of(content) for content in row] for row in self.rows]

    def markdown(self) -> str:
        """The table in GitHub's Markdown."""
        headers = [markdown(header) for header in self.headers]
        rows = [[cell.markdown() for cell in row] for row in self.cells]
        return tabulate(rows, headers, tablefmt="github", disable_numparse=True)

    def csv(self) -> str:
        """The table as CSV that is safe to open in a spreadsheet."""
        rows = [[cell.text for cell in row] for row in self.cells]
        schema = dict.fromkeys(self.headers, pl.String)
        return spreadsheet(pl.DataFrame(rows, schema, orient="row"))

    def latex(self) -> str:
        """A `tabular` that needs the package booktabs."""
        rows = [[Cell(header) for header in self.headers], *self.cells]
        header, *body = (" & ".join(cell.latex() for cell in row) + r" \\" for row in rows)
        opening = rf"\begin{{tabular}}{{{'l' * len(self.headers)}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines)

    def plain(self) -> str:
        """The table for a terminal."""
        rows = [[plain(cell.text) for cell in row] for row in self.cells]
        return tabulate(rows, [*map(plain, self.headers)], disable_numparse=True)


def written(value: object) -> str:
    """A `value` for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= _WHOLE_FROM else f"{round(value, _DECIMALS):g}"
    return "" if value is None else str(value)


def plain(text: str) -> str:
    """The `text` as one line, with nothing in it that a terminal would act on."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def markdown(text: str) -> str:
    """The `text` as one line, with nothing in it that is Markdown or HTML."""
    return re.sub(_MARKDOWN, r"\\\g<0>", plain(text))


def latex(text: str) -> str:
    """The `text` as one line, with nothing in it that is a command of LaTeX."""
    return re.sub(_MINUS, "$-$", plain(text).translate(str.maketrans(_LATEX)))


def spreadsheet(table: pl.DataFrame) -> str:
    """The `table` as CSV in which no text runs as a formula: such a cell gets an apostrophe."""
    cells = table.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    guarded = cells.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}"))
    return guarded.rename(lambda name: re.sub(_FORMULA, r"'\1", name)).write_csv()
