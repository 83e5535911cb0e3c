from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench import CitebenchError, build_corpus
from citebench.data.corpus import Dropped, store
from citebench.testing.scenarios import tables, tangled, with_another_future


def corpus_of(years, pairs=("ba",), **columns):
    papers = pl.DataFrame({"id": list("abcdef")[: len(years)], "year": years, **columns})
    return build_corpus(
        papers, pl.DataFrame([tuple(pair) for pair in pairs], ["citing", "cited"], orient="row")
    )


def test_citations_are_dated_by_the_later_paper_and_the_rest_is_counted():
    corpus = corpus_of([2000, 2001, 2003], ["ba", "ba", "ac", "aa", "az", "za", "cb"])
    assert corpus.citations.rows() == [(1, 0, 2001), (0, 2, 2003), (2, 1, 2003)]
    assert corpus.dropped == Dropped(unknown_id=2, self_citation=1, duplicate=1)
    assert corpus.citation_counts(2002, 2003).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("years", "last_full"),
    [([2000, 2001, 2002], 2001), ([2000, 2001, 2002, 2020], 2001), ([2000, 2002, 2004], 2003)],
)
def test_the_last_year_is_unfinished_and_a_late_stray_changes_nothing(years, last_full):
    assert corpus_of(years).last_full_year == last_full


def test_the_present_year_is_never_full():
    now = date.today().year
    assert corpus_of([now - 1, now, now + 1]).last_full_year == now - 1


def test_lists_missing_values_and_accents_as_other_programs_write_them():
    authors = ["['A. B', \"O'C\"]", '["Mu\u0308ller"]', "Müller; NA", "[]", "[anonymous]"]
    corpus = corpus_of([2000] * 5, authors=authors, venue=["NA", "N/A", "", None, "J"])
    assert corpus.papers["authors"].to_list() == [
        ["A. B", "O'C"],
        ["Müller"],
        ["Müller"],
        [],
        ["[anonymous]"],
    ]
    assert corpus.papers["venue"].to_list() == [None] * 4 + ["J"]


@pytest.mark.parametrize(
    "columns", [{"authors": [[{"name": "A", "cited": 9}]] * 2}, {"venue": [{"name": "J"}] * 2}]
)
def test_records_inside_a_column_are_refused(columns):
    with pytest.raises(CitebenchError, match="cannot be read as text"):
        corpus_of([2000, 2001], **columns)


def test_a_venue_shows_from_its_year_and_lifetime_totals_never():
    corpus = corpus_of(
        [2000, 2000, 2003],
        venue=["J", "K", None],
        venue_year=[2002, None, 2003],
        n_citation=[9, 9, 9],
    )
    assert corpus.cut(2001).papers.select("venue", "venue_year").rows() == [
        (None, None),
        ("K", 2000),
    ]
    assert corpus.cut(2002).papers["venue"].to_list() == ["J", "K"]
    assert "n_citation" not in corpus.papers.columns


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("year", [2001, 2007, 2010])
def test_a_cut_holds_no_trace_of_the_future(seed, year):
    corpus = tangled(seed)
    cut, other = corpus.cut(year), with_another_future(corpus, year, seed).cut(year)
    assert_frame_equal(cut.papers, other.papers)
    assert_frame_equal(cut.citations, other.citations)
    assert (cut.fingerprint(), cut.dropped) == (other.fingerprint(), other.dropped)
    assert cut.fingerprint() == corpus.cut(2011).cut(year).fingerprint()
    with pytest.raises(ValueError, match="complete only to"):
        cut.cut(year + 1)


def test_the_fingerprint_follows_content_not_row_order(small):
    papers, citations = tables(small)
    assert build_corpus(papers.reverse(), citations.reverse()).fingerprint() == small.fingerprint()
    assert build_corpus(papers, citations[1:]).fingerprint() != small.fingerprint()
    assert (
        build_corpus(papers.with_columns(title=pl.lit("x")), citations).fingerprint()
        != small.fingerprint()
    )


YEARS = [
    "2019",
    " 2019 ",
    "2019.0",
    "2019,0",
    "2019-03-01",
    "2019/3",
    "2019-03-01T10:00:00Z",
    "20190301",
    "2019 Mar",
]
YEAR_LAST = [
    "01/03/2019",
    "1.3.2019",
    "March 2019",
    "Mar. 1, 2019",
    "1-Mar-2019",
    "3/1/2019 0:00",
    "Fri, 1 Mar 2019",
]


@pytest.mark.parametrize("spelling", YEARS + YEAR_LAST)
def test_years_as_people_write_them(spelling):
    assert corpus_of(["2000", spelling]).years.tolist() == [2000, 2019]


@pytest.mark.parametrize(
    "spelling",
    ["soon", "", None, "19", "20019", "2919", "-2019", "2019.5", "2018-2019", "1/3/19", "43525"],
)
def test_a_year_that_is_no_year_names_its_paper(spelling):
    with pytest.raises(CitebenchError, match="year of paper 'b'"):
        corpus_of(["2000", spelling])


def test_citations_that_all_miss_are_an_error():
    with pytest.raises(CitebenchError, match="None of the 1 citations"):
        corpus_of([2000, 2001], ["xy"])


def test_the_store_returns_the_same_corpus(tmp_path):
    corpus = tangled(0)
    store.save(corpus, tmp_path / "stored")
    again = store.load(tmp_path / "stored")
    assert (again.fingerprint(), again.dropped, again.last_full_year) == (
        corpus.fingerprint(),
        corpus.dropped,
        2012,
    )


def test_the_simulator_is_seeded_and_skewed():
    corpus = citebench.simulate(3000, seed=5)
    assert (
        corpus.fingerprint()
        == citebench.simulate(3000, seed=5).fingerprint()
        != citebench.simulate(3000).fingerprint()
    )
    counts = np.sort(corpus.citation_counts())
    assert (len(corpus), corpus.simulated) == (3000, True)
    assert counts[-300:].sum() > 0.3 * counts.sum()
    assert (
        corpus.years[corpus.citations["citing"]] > corpus.years[corpus.citations["cited"]]
    ).all()
