"""Corpora for tests."""

import polars as pl

import citebench
from citebench.testing.corpora import tables


def write_folder(corpus, folder):
    papers, citations = tables(corpus)
    folder.mkdir(parents=True, exist_ok=True)
    papers.with_columns(pl.col(pl.List(pl.String)).list.join(";")).write_csv(folder / "papers.csv")
    citations.write_csv(folder / "citations.csv")
    return folder


def write_parquet(corpus, folder):
    for name, table in zip(("papers", "citations"), tables(corpus), strict=True):
        table.write_parquet(folder / f"{name}.parquet")
    return folder


def increments(corpus, query, horizon=None):
    """A query's labels, counted one citation at a time."""
    years = dict(corpus.papers.select("id", "year").rows())
    window = range(query.year + 1, query.year + (horizon or query.horizon) + 1)
    cited = [
        cited
        for citing, cited in tables(corpus)[1].rows()
        if max(years[citing], years[cited]) in window
    ]
    return [cited.count(name) for name in query.ids]


def yearly_counts(corpus, since=0):
    """A corpus's own citations as a table of counts from outside, with zeros written."""
    years = range(max(since, corpus.years[0]), corpus.years[-1] + 1)
    return pl.concat(
        pl.DataFrame(
            {"id": corpus.papers["id"], "year": year, "count": corpus.citation_counts(year, year)}
        )
        for year in years
    )


def counts_only(corpus, since=0):
    counts = yearly_counts(corpus, since)
    return citebench.build_corpus(
        corpus.papers,
        counts=counts,
        last_full_year=corpus.last_full_year,
        simulated=corpus.simulated,
    )


def analysts_export(corpus, since):
    """One row for each paper and one column for each year, as a citation overview has them."""
    wide = yearly_counts(corpus, since).pivot("year", index="id", values="count")
    papers = corpus.papers.select(
        "id",
        DOI=pl.format("10.1234/Ab.{}", "id"),
        **{"Document Title": "title", "Publication Year": "year"},
        Department=pl.when(pl.int_range(pl.len()) % 3 == 0)
        .then(pl.lit("Physics"))
        .otherwise(pl.lit("Law")),
        Total=corpus.citation_counts(),
    )
    return papers.join(wide, on="id", maintain_order="left").drop("id")
