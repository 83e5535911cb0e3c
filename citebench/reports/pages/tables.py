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


@dataclass(frozen=True)
class Cell:
    """Text, which may lead to a page or stand out."""

    text: str
    link: str | None = None
    bold: bool = False

    def markdown(self) -> str:
        text = markdown(self.text)
        return (
            f"[{text}]({quote(self.link)})" if self.link else f"**{text}**" if self.bold else text
        )


@dataclass(frozen=True)
class Table:
    """Text in rows, which each format escapes in its own way."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Table":
        return cls(frame.columns, [[written(value) for value in row] for row in frame.iter_rows()])

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows
        ]

    def markdown(self) -> str:
        rows = [[cell.markdown() for cell in row] for row in self.cells]
        return tabulate(
            rows, [*map(markdown, self.headers)], tablefmt="github", disable_numparse=True
        )

    def csv(self) -> str:
        return spreadsheet(
            pl.DataFrame(
                [[cell.text for cell in row] for row in self.cells],
                dict.fromkeys(self.headers, pl.String),
                orient="row",
            )
        )

    def latex(self) -> str:
        """A `tabular` that needs the package booktabs."""
        rows = [
            [rf"\textbf{{{latex(cell.text)}}}" if cell.bold else latex(cell.text) for cell in row]
            for row in self.cells
        ]
        header, *body = (" & ".join(row) + r" \\" for row in [[*map(latex, self.headers)], *rows])
        opening = rf"\begin{{tabular}}{{{'l' * len(self.headers)}}}"
        return "\n".join(
            [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
        )

    def plain(self) -> str:
        rows = [[plain(cell.text) for cell in row] for row in self.cells]
        return tabulate(rows, [*map(plain, self.headers)], disable_numparse=True)


def written(value: object) -> str:
    """A value for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 3):g}"
    return "" if value is None else str(value)


def plain(text: str) -> str:
    """One line, with nothing in it that a terminal would act on."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def markdown(text: str) -> str:
    """The same for Markdown, and for the HTML that it allows."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(text))


def latex(text: str) -> str:
    return plain(text).translate(str.maketrans(_LATEX))


def spreadsheet(table: pl.DataFrame) -> str:
    """CSV in which no text runs as a formula: such a cell gets a leading apostrophe."""
    formula = r"^(\s*[=+@-]|[\t\r])"
    cells = table.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    guarded = cells.with_columns(pl.col(pl.String).str.replace(formula, "'${1}"))
    return guarded.rename(lambda name: re.sub(formula, r"'\1", name)).write_csv()
