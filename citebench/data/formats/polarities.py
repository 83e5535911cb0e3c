"""Citation sentiments: a user's table, or either of Athar's corpora."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from lxml import etree

from citebench.data.corpus import Sentiments
from citebench.data.corpus.build import require_columns
from citebench.data.corpus.columns import clean_ids, clean_text, clean_years
from citebench.data.formats.table import is_table, read_table, table_of
from citebench.errors import CitebenchError, first_few

_POLARITIES = {
    1: ("p", "pos", "positive", "+", "1", "+1"),
    0: ("o", "neu", "neutral", "objective", "0"),
    -1: ("n", "neg", "negative", "-", "-1", "\N{MINUS SIGN}1"),
}
_SENTENCE_FILE = "citation_sentiment_corpus.txt"
_COLUMNS = ("cited", "citing", "year", "polarity")
# A line of the sentence corpus has the citing and the cited id, the polarity and the sentence.
_CELLS_OF_A_LINE = 4
# An ACL id such as P04-1035 holds two digits of its year. Those under this are of the 2000s.
_FIRST_ACL_YEAR = 50


def read(source: Path | pl.DataFrame) -> Sentiments:
    """The sentiments of a `source`: a file, a folder or a data frame.

    Citing papers go by year, and then in the file's order. The context corpus keeps its own order.
    """
    if isinstance(source, pl.DataFrame):
        table = table_of(source)
        require_columns(table.empty, _COLUMNS, table.source)
        return _by_year(_from_table(table.whole(), table.source))
    if source.is_dir():
        if pages := sorted(source.glob("[!.]*.html")):
            return Sentiments(
                _from_acl([row for page in pages for row in _context_rows(page)], source)
            )
        source = _only_table(source)
    if source.name == _SENTENCE_FILE:
        return _by_year(_from_acl(list(_sentence_rows(source)), source))
    return _by_year(_from_table(read_table(source, _COLUMNS), str(source)))


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    if file.parent != folder or file.name.startswith("."):
        return False
    if file.suffix == ".html":
        return True
    has_pages = any(folder.glob("[!.]*.html"))
    return not has_pages and (is_table(file) or file.name == _SENTENCE_FILE)


def _only_table(folder: Path) -> Path:
    tables = [file for file in sorted(folder.iterdir()) if takes(folder, file)]
    if len(tables) != 1:
        raise CitebenchError(
            f"{folder} holds {len(tables)} tables. Name the one with {', '.join(_COLUMNS)}."
        )
    return tables[0]


def _by_year(sentences: pl.DataFrame) -> Sentiments:
    return Sentiments(sentences.sort("year", maintain_order=True))


def _context_rows(page: Path) -> Iterator[tuple[str, str, str]]:
    root = etree.fromstring(page.read_bytes(), etree.HTMLParser(encoding="utf-8"))
    citing = None
    for cell in () if root is None else root.iter("td"):
        label = cell.get("class", "")
        if label == "line srcData":
            # Citers whose id reads "Data not found" merge into one, as in the paper's Table 3.
            citing = cell.get("title", "").partition("\n")[0].strip()
        elif citing and (found := re.fullmatch("line ([pno])c?", label)):
            yield page.stem, citing, found[1]
    if citing is None:
        raise CitebenchError(
            f"{page} is no page of the Citation Context Corpus: it lists no citing paper."
        )


def _sentence_rows(path: Path) -> Iterator[tuple[str, str, str]]:
    for number, line in enumerate(path.read_bytes().decode("latin-1").split("\n"), 1):
        if len(cells := line.split("\t")) >= _CELLS_OF_A_LINE:
            yield cells[1], cells[0], cells[2]
        elif line.strip():
            raise CitebenchError(f"{path}, line {number}, does not have four cells split by tabs.")


def _from_acl(rows: list[tuple[str, str, str]], path: Path) -> pl.DataFrame:
    schema = dict.fromkeys(("cited", "citing", "polarity"), pl.String)
    table = pl.DataFrame(rows, schema, orient="row")
    short = pl.col("citing").str.extract(r"^[A-Z](\d\d)-").cast(pl.Int32)
    year = short + pl.when(short < _FIRST_ACL_YEAR).then(2000).otherwise(1900)
    polarity = _polarities(table["polarity"], str(path))
    return table.with_columns(polarity, year=year.cast(pl.Int32)).select(_COLUMNS)


def _from_table(raw: pl.DataFrame, source: str) -> pl.DataFrame:
    cited, citing = clean_ids(raw["cited"]), clean_ids(raw["citing"])
    for ids in (cited, citing):
        if ids.has_nulls():
            number = ids.is_null().arg_true()[0] + 1
            raise CitebenchError(f"Row {number} of {source} has no {ids.name} paper.")
    years = clean_years(raw["year"], citing, optional=False)
    table = pl.DataFrame([cited, citing, years, _polarities(raw["polarity"], source)])
    torn = table.filter(pl.col("year").n_unique().over("cited", "citing") > 1)
    if torn.height:
        raise CitebenchError(
            f"In {source}, the citing paper {torn['citing'][0]!r} has more than one year."
        )
    return table


def _polarities(column: pl.Series, source: str) -> pl.Series:
    text = clean_text(column).str.to_lowercase().str.replace(r"(?:[.,]0+)?(?:e\+0+)?$", "")
    meanings = {
        spelling: value for value, spellings in _POLARITIES.items() for spelling in spellings
    }
    values = text.replace_strict(meanings, default=None, return_dtype=pl.Int8)
    if values.has_nulls():
        wrong = text.filter(values.is_null()).fill_null("").unique(maintain_order=True)
        raise CitebenchError(
            f"{source} has the polarity {first_few(wrong)}. Write positive, neutral or "
            "negative; p, o or n; or 1, 0 or -1."
        )
    return values
