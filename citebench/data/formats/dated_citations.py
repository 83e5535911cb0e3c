"""Yearly counts, for sources that list the citations of each paper with their dates."""

import polars as pl

from citebench.data.corpus.assembly import Batch, CountedYears
from citebench.data.corpus.columns import clean_ids, read_years

_UNDATED = "citations without a year, left out of the yearly counts"


def add_counts(batch: Batch, citations: pl.DataFrame) -> Batch:
    """The `batch` of papers, with the counts of their `citations`: `cited`, `citing` and `year`."""
    distinct = citations.unique(["cited", "citing"])
    dated = pl.DataFrame({"id": clean_ids(distinct["cited"]), "year": read_years(distinct["year"])})
    batch.notes[_UNDATED] += dated["year"].null_count()
    dated = dated.drop_nulls()
    if dated.is_empty() or batch.papers is None:
        return batch
    # The years between a paper's own and its first citation are known to have none.
    papers = pl.DataFrame([clean_ids(batch.papers["id"]), read_years(batch.papers["year"])])
    zeros = papers.drop_nulls().join(dated, on="id", how="semi").with_columns(count=0)
    ones = dated.with_columns(count=1)
    batch.counts = pl.concat([zeros, ones]).group_by("id", "year").sum()
    batch.counted_years = every_year
    return batch


def every_year(counts: pl.DataFrame, newest_day: int) -> CountedYears:
    """The years from the first to the last of the `counts`. `newest_day` tells nothing here."""
    cited_in = counts.filter(pl.col("count") > 0)["year"].to_numpy()
    return CountedYears(int(counts["year"].to_numpy().min()), int(cited_in.max()))
