"""Small data for the checks, and for each kind of it: another future, a bare version, and a query in another order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus, Documents, build_corpus
from citebench.data.corpus.store import Content
from citebench.data.datasets import demos
from citebench.tasks import Options, Query, SentimentQuery, TracingQuery
from citebench.tasks.tracing.labelled import years_of

_TEST_YEAR = 2009


@dataclass(frozen=True)
class Scenario:
    """`future` gives data in which only what a model must not know has changed, and the ids that it must not move."""

    data: Callable[[], Any]
    options: Options
    reordered: Callable[[Any], Any]
    future: Callable[[Any, str], tuple[Content, pl.Series]] | None = None
    bare: Callable[[Any], Content] | None = None


def tables(corpus: Corpus) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A corpus as the two tables that a user would bring."""
    ids = corpus.papers["id"]
    return corpus.papers, pl.DataFrame(
        {end: ids.gather(corpus.citations[end]) for end in ("citing", "cited")}
    )


def tangled(seed: int = 0, papers: int = 60) -> Corpus:
    """A dense, untidy corpus of 2000-2012: mutual and forward citations, late and missing venues, empty years."""
    rng = np.random.default_rng(seed)
    years = rng.choice([2000, 2001, 2003, 2006, 2007, 2009, 2010, 2011, 2012], papers)
    table = pl.DataFrame(
        {
            "id": [f"t{row}" for row in range(papers)],
            "year": years,
            "title": [
                " ".join(rng.choice(["aa", "bb", "cc", "dd", "ee", "ff"], 4)) for _ in range(papers)
            ],
            "authors": [
                ";".join(rng.choice(list("ABCDEFGHIJKLMN"), rng.integers(4))) for _ in range(papers)
            ],
            "venue": [[None, "X", "Y", "Z"][choice] for choice in rng.integers(4, size=papers)],
            "venue_year": years + rng.integers(3, size=papers),
        }
    )
    citing, cited = (
        rng.integers(papers - 4, size=5 * papers),
        (rng.random(5 * papers) ** 2 * (papers - 4)).astype(int),
    )
    citations = pl.DataFrame(
        {"citing": table["id"].gather(citing), "cited": table["id"].gather(cited)}
    )
    return build_corpus(table, citations, last_full_year=2012, simulated=True)


def with_another_future(corpus: Corpus, year: int, seed: int = 0) -> Corpus:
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
    added = pl.DataFrame(
        {"citing": [*later[count:], *anyone[:count]], "cited": [*anyone[count:], *later[:count]]}
    )
    return build_corpus(
        papers,
        pl.concat([added, citations]),
        last_full_year=corpus.last_full_year,
        simulated=corpus.simulated,
    )


def with_other_citations_at_birth(corpus: Corpus, year: int) -> Corpus:
    """The same corpus, with other citations to the papers of `year` from that year and before."""
    papers, citations = tables(corpus)
    cohort, existing = papers.filter(year=year)["id"], papers.filter(pl.col("year") <= year)["id"]
    kept = citations.filter(
        ~(pl.col("cited").is_in(cohort.implode()) & pl.col("citing").is_in(existing.implode()))
    )
    added = pl.DataFrame(
        {
            end: ids.sample(60, with_replacement=True, seed=1)
            for end, ids in (("citing", existing), ("cited", cohort))
        }
    )
    return build_corpus(
        papers,
        pl.concat([kept, added]),
        last_full_year=corpus.last_full_year,
        simulated=corpus.simulated,
    )


def _corpus_future(corpus: Corpus, task: str) -> tuple[Corpus, pl.Series]:
    changed = with_another_future(corpus, _TEST_YEAR)
    return with_other_citations_at_birth(
        changed, _TEST_YEAR
    ) if task == "cold-start" else changed, corpus.cut(_TEST_YEAR).papers["id"]


def _bare_corpus(corpus: Corpus) -> Corpus:
    papers, citations = tables(corpus)
    return build_corpus(
        papers.select("id", "year"), citations, last_full_year=corpus.last_full_year
    )


def _documents_future(documents: Documents, task: str) -> tuple[Documents, pl.Series]:
    """The last year's papers cite other works, and every paper of the test has other sources."""
    assert documents.answers is not None
    years = years_of(documents).sort("year", "id")
    earlier, tested = (
        years.filter(pl.col("year") < pl.col("year").max())["id"],
        years["id"][3 * len(years) // 4 :],
    )
    title, sources = pl.col("title"), pl.col("sources")
    references = documents.references.with_columns(
        title=pl.when(pl.col("id").is_in(earlier.implode())).then(title).otherwise(title.reverse())
    )
    others = references.group_by("id").agg(other=title.head(2))
    answers = documents.answers.join(others, on="id", maintain_order="left")
    answers = answers.with_columns(
        sources=pl.when(pl.col("id").is_in(tested.implode())).then("other").otherwise(sources)
    ).drop("other")
    return replace(documents, references=references, answers=answers), earlier


def _bare_documents(documents: Documents) -> Documents:
    def without(table: pl.DataFrame, *names: str) -> pl.DataFrame:
        return table.with_columns(
            pl.col(name).list.head(0)
            if name == "authors"
            else pl.lit(None, table.schema[name]).alias(name)
            for name in names
        )

    return replace(
        documents,
        papers=without(documents.papers, "title", "abstract", "authors", "year"),
        references=without(documents.references, "authors", "year", "venue"),
        sections=without(documents.sections, "number", "heading"),
    )


def _other_rows(query: Query) -> Query:
    return replace(query, rows=np.random.default_rng(0).permutation(query.rows))


def _other_papers(query: TracingQuery) -> TracingQuery:
    documents = query.documents
    return replace(
        query,
        documents=Documents.join(
            [documents.subset(pl.Series([paper])) for paper in documents.papers["id"].reverse()]
        ),
    )


SCENARIOS = {
    "corpus": Scenario(
        lambda: tangled(0, 150),
        Options(test_year=_TEST_YEAR, horizon=2),
        _other_rows,
        _corpus_future,
        _bare_corpus,
    ),
    "documents": Scenario(
        lambda: demos.documents(32), Options(), _other_papers, _documents_future, _bare_documents
    ),
    "sentiments": Scenario(
        lambda: demos.sentiments(9), Options(), lambda query: SentimentQuery(query.papers.reverse())
    ),
}
