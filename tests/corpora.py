"""Corpora for tests."""

import numpy as np
import polars as pl

import citebench


def tables(corpus):
    """A corpus as the two tables that a user would bring."""
    ids = corpus.papers["id"]
    return corpus.papers, pl.DataFrame({end: ids.gather(corpus.citations[end]) for end in ("citing", "cited")})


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


def with_another_future(corpus, year, seed=0):
    """The same corpus up to `year`; after it, other papers, ids, authors, venues, words and citations."""
    rng = np.random.default_rng(seed)
    past, citations = tables(corpus.cut(year))
    unpublished = pl.col("venue").is_null()
    past = past.with_columns(
        venue=pl.when(unpublished).then(pl.lit("a later journal")).otherwise("venue"),
        venue_year=pl.when(unpublished).then(year + 1).otherwise("venue_year").cast(pl.Int32),
    )
    count = 2 * len(corpus)
    future = past.sample(count, with_replacement=True, seed=seed).with_columns(
        id=pl.format("a{}", pl.int_range(count)),
        year=pl.Series(rng.integers(year + 1, corpus.last_full_year + 1, count), dtype=pl.Int32),
        title=pl.format("unheard of {}", pl.int_range(count)),
        authors=pl.concat_list(pl.lit("a newcomer"), "authors"),
    )
    papers = pl.concat([future, past])
    later, anyone = rng.choice(future["id"], 5 * count), rng.choice(papers["id"], 5 * count)
    # Both directions: an old paper's revision may cite a later one.
    added = pl.DataFrame({"citing": [*later[count:], *anyone[:count]], "cited": [*anyone[count:], *later[:count]]})
    return citebench.build_corpus(
        papers, pl.concat([added, citations]), last_full_year=corpus.last_full_year, simulated=corpus.simulated
    )


def tangled(seed, papers=60):
    """A dense, untidy corpus of 2000-2012: mutual and forward citations, late and missing venues, an empty year."""
    rng = np.random.default_rng(seed)
    years = rng.choice([2000, 2001, 2003, 2006, 2007, 2009, 2010, 2011, 2012], papers)
    table = pl.DataFrame(
        {
            "id": [f"t{row}" for row in range(papers)],
            "year": years,
            "title": [" ".join(rng.choice(["aa", "bb", "cc", "dd", "ee", "ff"], 4)) for _ in range(papers)],
            "authors": [";".join(rng.choice(list("ABCDEFGHIJKLMN"), rng.integers(4))) for _ in range(papers)],
            "venue": [[None, "X", "Y", "Z"][choice] for choice in rng.integers(4, size=papers)],
            "venue_year": years + rng.integers(3, size=papers),
        }
    )
    citing, cited = rng.integers(papers - 4, size=5 * papers), (rng.random(5 * papers) ** 2 * (papers - 4)).astype(int)
    citations = pl.DataFrame({"citing": table["id"].gather(citing), "cited": table["id"].gather(cited)})
    return citebench.build_corpus(table, citations, last_full_year=2012, simulated=True)


def increments(corpus, query, horizon=None):
    """A query's labels, counted one citation at a time."""
    years = dict(corpus.papers.select("id", "year").rows())
    window = range(query.year + 1, query.year + (horizon or query.horizon) + 1)
    cited = [cited for citing, cited in tables(corpus)[1].rows() if max(years[citing], years[cited]) in window]
    return [cited.count(name) for name in query.ids]


def with_other_citations_at_birth(corpus, year):
    """The same corpus, with other citations to the papers of `year` from that year and before."""
    papers, citations = tables(corpus)
    cohort, existing = papers.filter(year=year)["id"], papers.filter(pl.col("year") <= year)["id"]
    kept = citations.filter(~(pl.col("cited").is_in(cohort.implode()) & pl.col("citing").is_in(existing.implode())))
    added = pl.DataFrame(
        {end: ids.sample(60, with_replacement=True, seed=1) for end, ids in (("citing", existing), ("cited", cohort))}
    )
    return citebench.build_corpus(
        papers, pl.concat([kept, added]), last_full_year=corpus.last_full_year, simulated=corpus.simulated
    )
