from collections import Counter
from datetime import date

import polars as pl
import pytest

import citebench
from citebench.data.corpus.assembly import full_year
from citebench.testing.corpora import tables
from tests.corpora import yearly_counts
from tests.data.sources import corpus_of, opened


def from_2000(numbers):
    return +Counter(dict(enumerate(numbers, 2000)))


@pytest.mark.parametrize(
    ("papers", "expected"),
    [
        ([1, 1, 1], 2001),
        ([1, 1, 1, 0, 0, 0, 1], 2001),  # a stray
        ([30, 30, 30, 0, 0, 1, 1], 2001),  # two of them
        ([30, 30, 8, 1], 2001),  # papers dated ahead
        ([50, 50, 35, 1], 2001),
        ([120, 125, 79, 5], 2001),
        ([30, 30, 30, 1], 2002),
        ([30, 30, 25, 9], 2002),
        ([1, 0, 1, 0, 1], 2003),  # every other year
        ([30, 0, 28, 0, 24, 0, 30], 2004),
        ([30, 30, 0, 30, 0, 30, 0, 30], 2005),  # yearly at first
        ([30, 0, 30, 0, 30, 0, 1], 2002),
    ],
)
def test_by_papers(papers, expected):
    assert full_year.last_full_by_papers(from_2000(papers)) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([900, 950, 1000, 1050, 500], 2003),
        ([900, 950, 1000, 500, 1], 2002),  # one citation dated ahead
        ([900, 950, 1000, 850, 40], 2002),  # an export of October
        ([900, 950, 1000, 500, 20, 1], 2002),
        ([900, 950, 1000, 1040, 12], 2003),  # an export of January
        ([4000, 2800, 1960, 1372, 40], 2003),  # an ageing cohort
        ([9, 14, 12, 5, 1], 2003),  # too few to tell
    ],
)
def test_by_counts(counts, expected):
    assert full_year.last_full_by_counts(from_2000(counts), 1999 + len(counts)) == expected


@pytest.mark.parametrize(
    ("citations", "expected"),
    [
        ([0, 90, 100, 110, 120, 130], 2005),
        ([0, 90, 100, 110, 0, 0], 2003),
        ([0, 90, 100, 110, 0, 2], 2003),
        ([90, 90, 100, 40, 0, 0], 2002),  # they end within a year
        ([0, 2, 1, 3, 0, 0], 2005),  # too few to tell
        ([0, 90, 100, 0, 110, 120], 2005),
    ],
)
def test_by_references(citations, expected):
    papers = from_2000([20] * 6)
    assert full_year.last_year_with_references(papers, from_2000(citations)) == expected


def test_the_present_year_is_never_full():
    now = date.today().year
    assert corpus_of([now - 1, now, now + 1]).last_full_year == now - 1


def test_a_citation_dated_next_year_changes_nothing(small, way_in):
    halved = pl.when(year=2020).then(pl.col("count") // 2).otherwise(pl.col("count"))
    counts = yearly_counts(small).with_columns((halved * 3).alias("count"))
    early = counts[:1].with_columns(year=2021, count=1).cast(counts.schema)
    plain = way_in(papers=small.papers, counts=counts)
    corpus = way_in(papers=small.papers, counts=pl.concat([counts, early]))
    assert corpus.last_full_year == 2019
    assert corpus.fingerprint() == plain.fingerprint()


def test_years_whose_papers_have_no_references_are_not_full(small, way_in):
    papers, citations = tables(small)
    until_2017 = citations.filter(small.citations["year"] <= 2017)
    assert way_in(papers=papers, citations=until_2017).last_full_year == 2017


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("cases/faults/mid2026.csv", 2025),
        ("cases/faults/mid2026_one_early_citation.csv", 2025),
        ("cases/faults/refs_end_2022", 2022),
        ("cases/faults/biennial", 2022),
        ("cases/exports/cover-date-next-year.csv", 2021),
        ("cases/exports/persistence-total.csv", 2016),
        ("release-0.1/works.csv", 2019),
        ("release-0.1/graph", 2019),
    ],
)
def test_the_reported_files(mirror, path, expected):
    assert opened(mirror / path).last_full_year == expected


def test_the_reported_early_citation_changes_nothing(mirror):
    plain, early = (
        opened(mirror / f"cases/faults/{name}.csv")
        for name in ("mid2026", "mid2026_one_early_citation")
    )
    assert early.fingerprint() == plain.fingerprint()


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([100, 100, 100, 100, 0, 0, 1], 2002),  # as if the counts ended in 2003
        ([100, 100, 100, 100, 0, 0, 100], 2003),
    ],
)
def test_years_without_a_count_are_not_full(counts, expected):
    assert full_year.last_full_by_counts(from_2000(counts), 2006) == expected


def test_a_year_without_references_is_not_full_although_the_next_has_them():
    papers = from_2000([30] * 6)
    assert full_year.last_full_of_graph(papers, papers, from_2000([0, 90, 90, 90, 0, 90])) == 2003


def test_zeros_after_the_last_citation_count_through_a_given_last_full_year():
    papers = pl.DataFrame({"id": ["a"], "year": [2010]})
    counts = pl.DataFrame({"id": "a", "year": range(2010, 2018), "count": [1, 2, 1, 0, 0, 0, 0, 0]})
    corpus = citebench.build_corpus(papers, counts=counts, last_full_year=2016)
    assert corpus.counted == (2010, 2016)
    with pytest.raises(citebench.CitebenchError, match="import it with --last-full-year 2016"):
        citebench.open_dataset(citebench.build_corpus(papers, counts=counts), 2016)


def test_a_file_that_is_opened_with_a_last_full_year_keeps_its_zeros_like_an_import(tmp_path):
    path = tmp_path / "papers.csv"
    path.write_text("id,year,2010,2011,2012,2013,2014,2015,2016,2017\na,2010,1,2,1,0,0,0,0,0\n")
    corpus = citebench.open_dataset(path, 2016).corpus
    assert corpus.counted == (2010, 2016)
    assert corpus.last_full_year == 2016
