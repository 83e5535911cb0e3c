"""Citation sentiments: a user's table, or either of Athar's corpora."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from lxml import etree

from citebench.data.corpus import Sentiments
from citebench.data.corpus.columns import clean_ids, clean_text, clean_years
from citebench.data.formats.table import is_table, read_table
from citebench.errors import CitebenchError, first_few

_POLARITIES = {
    1: ("p", "pos", "positive", "+", "1", "+1"),
    0: ("o", "neu", "neutral", "objective", "0"),
    -1: ("n", "neg", "negative", "-", "-1", "\N{MINUS SIGN}1"),
}
_SENTENCE_FILE = "citation_sentiment_corpus.txt"
_COLUMNS = ("cited", "citing", "year", "polarity")


def read(path: Path) -> Sentiments:
    """Citing papers go by year, and then in the file's order. The context corpus keeps its own order throughout."""
    if path.is_dir():
        if pages := sorted(path.glob("[!.]*.html")):
            return _from_acl([row for page in pages for row in _context_rows(page)], path)
        tables = [file for file in sorted(path.iterdir()) if takes(path, file)]
        if len(tables) != 1:
            raise CitebenchError(
                f"{path} holds {len(tables)} tables. Name the one with {', '.join(_COLUMNS)}."
            )
        path = tables[0]
    found = (
        _from_acl(list(_sentence_rows(path)), path)
        if path.name == _SENTENCE_FILE
        else _from_table(path)
    )
    return Sentiments(found.sentences.sort("year", maintain_order=True))


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    if file.parent != folder or file.name.startswith("."):
        return False
    if file.suffix == ".html":
        return True
    has_pages = any(folder.glob("[!.]*.html"))
    return not has_pages and (is_table(file) or file.name == _SENTENCE_FILE)


def _context_rows(page: Path) -> Iterator[tuple[str, str, str]]:
    root = etree.fromstring(page.read_bytes(), etree.HTMLParser(encoding="utf-8"))
    citing = None
    for cell in () if root is None else root.iter("td"):
        label = cell.get("class", "")
        if label == "line srcData":
            # Citers whose id reads "Data not found" merge into one, as in the paper's Table 3.
            citing = cell.get("title", "").partition("\n")[0].strip()
        elif citing and re.fullmatch("line [pno]c?", label):
            yield page.stem, citing, label[5]
    if citing is None:
        raise CitebenchError(
            f"{page} is no page of the Citation Context Corpus: it lists no citing paper."
        )


def _sentence_rows(path: Path) -> Iterator[tuple[str, str, str]]:
    for number, line in enumerate(path.read_bytes().decode("latin-1").split("\n"), 1):
        if len(cells := line.split("\t")) >= 4:
            yield cells[1], cells[0], cells[2]
        elif line.strip():
            raise CitebenchError(f"{path}, line {number}, does not have four cells split by tabs.")


def _from_acl(rows: list[tuple[str, str, str]], path: Path) -> Sentiments:
    table = pl.DataFrame(
        rows, dict.fromkeys(("cited", "citing", "polarity"), pl.String), orient="row"
    )
    short = pl.col("citing").str.extract(r"^[A-Z](\d\d)-").cast(pl.Int32)
    year = (short + 1900 + 100 * (short < 50)).cast(pl.Int32)
    return Sentiments(
        table.with_columns(_polarities(table["polarity"], path), year=year).select(_COLUMNS)
    )


def _from_table(path: Path) -> Sentiments:
    raw = read_table(path, _COLUMNS)
    cited, citing = clean_ids(raw["cited"]), clean_ids(raw["citing"])
    for ids in (cited, citing):
        if ids.has_nulls():
            raise CitebenchError(
                f"Row {ids.is_null().arg_true()[0] + 1} of {path} has no {ids.name} paper."
            )
    years = clean_years(raw["year"], citing, optional=False)
    table = pl.DataFrame([cited, citing, years, _polarities(raw["polarity"], path)])
    if (torn := table.filter(pl.col("year").n_unique().over("cited", "citing") > 1)).height:
        raise CitebenchError(
            f"In {path}, the citing paper {torn['citing'][0]!r} has more than one year."
        )
    return Sentiments(table)


def _polarities(column: pl.Series, path: Path) -> pl.Series:
    text = clean_text(column).str.to_lowercase().str.replace(r"[.,]0+$", "")
    meanings = {
        spelling: value for value, spellings in _POLARITIES.items() for spelling in spellings
    }
    values = text.replace_strict(meanings, default=None, return_dtype=pl.Int8)
    if values.has_nulls():
        wrong = first_few(
            value or "" for value in text.filter(values.is_null()).unique(maintain_order=True)
        )
        raise CitebenchError(
            f"{path} has the polarity {wrong}. Write positive, neutral or negative; p, o or n; or 1, 0 or -1."
        )
    return values
