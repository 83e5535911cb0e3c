"""Keeps users' text as text in a terminal, Markdown, LaTeX and a spreadsheet."""

import re

import polars as pl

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
_QUOTED = r'"([^"]*)"'
# An underscore within a word is no emphasis.
_MARKDOWN = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
_FORMULA = r"^(\s*[=+@-]|[\t\r])"


def plain(text: str) -> str:
    """The `text` as one line, with nothing in it that a terminal would act on."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def markdown(text: str) -> str:
    """The `text` as one line, with nothing in it that is Markdown or HTML."""
    return re.sub(_MARKDOWN, r"\\\g<0>", plain(text))


def latex(text: str) -> str:
    """The `text` as one line, with nothing in it that is a command of LaTeX."""
    escaped = plain(text).translate(str.maketrans(_LATEX))
    return re.sub(_QUOTED, r"``\1''", re.sub(_MINUS, "$-$", escaped))


def spreadsheet(table: pl.DataFrame) -> str:
    """The `table` as CSV in which no text runs as a formula: such a cell gets an apostrophe."""
    cells = table.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    guarded = cells.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}"))
    return guarded.rename(lambda name: re.sub(_FORMULA, r"'\1", name)).write_csv()
