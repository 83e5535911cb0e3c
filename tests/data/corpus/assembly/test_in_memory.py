import numpy as np
import pandas as pd
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.testing.corpora import tables, tangled
from tests.corpora import yearly_counts


def test_every_way_in_gives_the_same_corpus(way_in):
    papers, citations = tables(tangled(1))
    citations = pl.concat([citations, citations[:2], pl.DataFrame({"citing": "t1", "cited": "x"})])
    corpus = way_in(papers=papers, citations=citations)
    assert corpus.fingerprint() == tangled(1).fingerprint()
    assert corpus.dropped.duplicate == 2
    assert corpus.dropped.unknown_id == 1
    assert corpus.last_full_year == 2011


def test_every_way_in_refuses_a_repeated_id(way_in):
    papers = pl.DataFrame({"id": ["a", "b", "a"], "year": 2000})
    with pytest.raises(CitebenchError, match=r"Duplicate paper ids \(1\): 'a'"):
        way_in(papers=papers, citations=pl.DataFrame({"citing": "b", "cited": "a"}))


def test_pandas_frames_and_numpy_integers_work(small):
    papers, citations = tables(small)
    counts = yearly_counts(small)
    corpus = citebench.build_corpus(
        papers.to_pandas().set_index("id"),
        citations.to_pandas(),
        counts=counts.to_pandas(),
        last_full_year=np.int64(2020),
    )
    expected = citebench.build_corpus(papers, citations, counts=counts)
    assert corpus.fingerprint() == expected.fingerprint()
    assert type(corpus.last_full_year) is int


def test_pandas_columns_with_gaps_categories_dates_and_lists():
    papers = pd.DataFrame(
        {
            "id": [1, 2],
            "year": pd.to_datetime(["2000-05-01", "2001-01-01"]),
            "authors": pd.Categorical(["A B;C D", None]),
            "venue": [np.nan, np.nan],
            "references": [[], [1]],
        }
    )
    corpus = citebench.build_corpus(papers)
    assert corpus.citations.rows() == [(1, 0, 2001)]
    assert corpus.papers["authors"].to_list() == [["A B", "C D"], []]
    assert corpus.papers["venue"].to_list() == [None, None]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"papers": "papers.csv"}, "papers must be a polars or pandas data frame, not a str"),
        ({"citations": [("b", "a")]}, "citations must be a polars or pandas data frame"),
        ({"citations": pl.DataFrame({"from": "b"})}, "citations has no column 'citing'"),
        ({"citations": None}, "neither references nor yearly counts"),
        ({"last_full_year": "soon"}, "`last_full_year` must be a whole number"),
        ({"last_full_year": 2021}, "cannot be 2021: the corpus's citations span 2009-2020"),
    ],
)
def test_a_wrong_argument_gets_one_message(small, arguments, message):
    papers, citations = tables(small)
    with pytest.raises(CitebenchError, match=message):
        citebench.build_corpus(**{"papers": papers, "citations": citations} | arguments)
