"""Paperscape's yearly files of arXiv papers."""

from pathlib import Path

import polars as pl

from citebench.data.corpus import Corpus, build_corpus
from citebench.data.formats.names import author_keys

_FIELDS = ["id", "categories", "found", "listed", "cited", "authors", "title"]


def read(folder: Path) -> Corpus:
    """The corpus of every `pscp-<year>.csv` in a `folder`. The first category is the venue."""
    table = pl.concat(_read_year(path) for path in sorted(folder.glob("pscp-*.csv")))
    authors = pl.Series("authors", map(author_keys, table["authors"]), dtype=pl.List(pl.String))
    papers = table.with_columns(authors, venue=pl.col("categories").str.split(",").list.first())
    citations = table.select(citing="id", cited=pl.col("cited").str.split(",")).explode("cited")
    return build_corpus(papers, citations.filter(pl.col("cited") != ""))


def _read_year(path: Path) -> pl.DataFrame:
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    records = pl.Series(
        [line for line in lines if line and not line.startswith("#")], dtype=pl.String
    )
    fields = records.str.splitn(";", len(_FIELDS)).struct.rename_fields(_FIELDS).struct.unnest()
    return fields.with_columns(
        pl.col("authors").fill_null(""), year=int(path.stem.removeprefix("pscp-"))
    )
