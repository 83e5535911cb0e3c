from dataclasses import replace

import polars as pl
import pytest

import citebench
from citebench import build_corpus
from citebench.data.corpus.corpus import PAPER_SCHEMA
from citebench.data.datasets import demos
from citebench.testing.corpora import tables
from tests.corpora import counts_only

# As release 0.1.0 gives them. Stored results are keyed by these.
DEMOS = {
    "corpus": "31ec9368b2a89ae1",
    "documents": "d63eb9a5e23b829d",
    "sentiments": "0ff1d2bf2ef5218c",
}


@pytest.mark.parametrize("holds", DEMOS)
def test_the_demos_keep_theirs(holds):
    assert citebench.open_dataset("demo", holds=holds).corpus.fingerprint() == DEMOS[holds]


def test_it_follows_content_not_row_order(small):
    papers, citations = tables(small)
    assert build_corpus(papers.reverse(), citations.reverse()).fingerprint() == small.fingerprint()
    assert build_corpus(papers, citations[1:]).fingerprint() != small.fingerprint()
    retitled = papers.with_columns(title=pl.lit("x"))
    assert build_corpus(retitled, citations).fingerprint() != small.fingerprint()


def test_a_column_added_to_the_schema_counts_only_once_it_is_filled(small, monkeypatch):
    papers, citations = tables(small)
    monkeypatch.setitem(PAPER_SCHEMA, "funders", pl.List(pl.String))
    monkeypatch.setitem(PAPER_SCHEMA, "language", pl.String())
    grown = build_corpus(papers, citations)
    assert grown.papers.columns[-2:] == ["funders", "language"]
    assert grown.fingerprint() == small.fingerprint()
    filled = build_corpus(papers.with_columns(funders=pl.lit("NZ")), citations)
    assert filled.fingerprint() != small.fingerprint()


@pytest.mark.parametrize(
    ("make", "table"),
    [
        (lambda small: small, "citations"),
        (counts_only, "counts"),
        (lambda _: demos.documents(3), "references"),
        (lambda _: demos.sentiments(3), "sentences"),
    ],
    ids=["citations", "counts", "references", "sentences"],
)
def test_the_same_holds_for_the_other_tables(small, make, table):
    content = make(small)

    def with_column(value):
        grown = getattr(content, table).with_columns(added=pl.lit(value, pl.String))
        return replace(content, **{table: grown})

    assert with_column(None).fingerprint() == content.fingerprint()
    assert with_column("x").fingerprint() != content.fingerprint()
