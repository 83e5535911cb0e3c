"""The papers of the GWAS Catalog with iCite's yearly counts, from Reales and Wallace (2023)."""

from pathlib import Path

import polars as pl

from citebench.data.corpus import Corpus, build_corpus


def read(folder: Path) -> Corpus:
    """The papers in a `folder`, with their year and journal. All else was measured later."""
    listed = _table(folder / "Summary_info_20220530.tsv").unique(
        "PMID", keep="first", maintain_order=True
    )
    papers = listed.select("year", id="PMID", venue="journal").drop_nulls("year")
    counts = _table(folder / "Citations_per_year_20220611.tsv").rename({"PMID": "id"})
    # A count from before a paper's year is dated by the paper.
    dated = counts.join(papers.select("id", published="year"), on="id").select(
        "id", "count", year=pl.max_horizontal("year", "published")
    )
    return build_corpus(papers, counts=dated.group_by("id", "year").sum())


def _table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", null_values="NA", infer_schema_length=None, glob=False)
