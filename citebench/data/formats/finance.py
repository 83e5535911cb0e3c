"""The articles of six finance journals with Scopus's counts, from Rose and Georg (2021)."""

from pathlib import Path

import polars as pl

from citebench.data.corpus import Corpus, build_corpus

_LAST_COUNTED_YEAR = 2020
# A column of this name and an age holds the citations through that age.
_TOTAL = "citcount_"


def read(folder: Path) -> Corpus:
    """The articles in a `folder`, but for the few whose running totals have a gap or fall."""
    table = pl.read_csv(folder / "Scopus.csv", infer_schema=False, glob=False)
    table = table.with_columns(pl.col("year").cast(pl.Int32), id="eid")
    totals = table.unpivot(pl.selectors.starts_with(_TOTAL), index=["id", "year"]).select(
        "id",
        year=pl.col("year") + pl.col("variable").str.strip_prefix(_TOTAL).cast(pl.Int32),
        total=pl.col("value").cast(pl.Float64).cast(pl.Int32),
    )
    gained = pl.col("total") - pl.col("total").shift(fill_value=0).over("id", order_by="year")
    counts = totals.filter(pl.col("year") <= _LAST_COUNTED_YEAR).select("id", "year", count=gained)
    counts = counts.filter((pl.col("count") >= 0).fill_null(False).all().over("id"))
    papers = table.join(counts, on="id", how="semi").select(
        "id", "year", "title", venue="journal", authors=pl.col("authors").str.split(";")
    )
    return build_corpus(papers, counts=counts)
