"""Yearly counts from outside a corpus."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench import CitebenchError
from citebench.kit.features import paper_features
from citebench.tasks import Options
from citebench.tasks.citations.cold_start import ColdStart
from citebench.tasks.citations.impact import Impact
from citebench_baselines.simple import Persistence
from tests.corpora import counts_only, write_folder, yearly_counts


def test_they_are_the_history_and_the_truth_and_the_output_says_so(small, cli, tmp_path):
    folder = write_folder(small, tmp_path / "mine")
    tenfold = yearly_counts(small).filter(pl.col("count") > 0).with_columns(pl.col("count") * 10)
    tenfold.write_csv(folder / "counts.csv")
    with_counts, without = (
        citebench.run("impact", "persistence", data, test_year=2014, horizon=4)
        for data in (folder, small)
    )
    scored = pl.col("truth", "prediction")
    assert_frame_equal(with_counts.table().select(scored), without.table().select(scored * 10))
    assert "own papers" in without.remarks[0]
    printed = cli("run --task impact --model mean --data mine").out
    assert "outside the corpus, for 2010-2020" in printed


@pytest.fixture
def cited_once_a_year():
    """Ten papers in each of 2000-2005, and one citation for each in every year of 2000-2006."""
    years = np.repeat(np.arange(2000, 2006), 10)
    papers = pl.DataFrame({"id": [f"p{number:02}" for number in range(60)], "year": years})
    counts = pl.concat(papers.with_columns(year=year, count=1) for year in range(2000, 2007))
    return citebench.build_corpus(papers, counts=counts)


def test_the_last_counted_year_is_unfinished(cited_once_a_year):
    assert cited_once_a_year.last_full_year == 2005


def test_a_cut_holds_no_later_count(cited_once_a_year):
    cut = cited_once_a_year.cut(2002)
    assert cut.counted == (2000, 2002)
    assert cut.counts["year"].max() == 2002


def test_counts_from_before_a_papers_year_are_dated_by_the_paper(cited_once_a_year):
    assert cited_once_a_year.citation_counts(2003, 2003)[[0, 30, 40]].tolist() == [1, 4, 0]


def test_a_cohort_of_new_papers_has_no_counts(cited_once_a_year):
    (query,) = ColdStart(cited_once_a_year, Options(horizon=1)).queries()
    assert not query.corpus.citation_counts()[query.rows].any()


def test_no_label_lies_in_a_year_that_is_not_covered(small):
    corpus = counts_only(small, since=2015)
    task = Impact(corpus, Options())
    assert task.years["test"] == 2018
    assert task.years["horizon"] == 2
    assert [cut.year for cut in task.training().recent()] == [2016, 2015]
    with pytest.raises(ValueError, match="before 2015 are unknown"):
        task.training().examples(2012)
    with pytest.raises(CitebenchError, match="needs counts from 2014 on"):
        Impact(corpus, Options(horizon=3))


def test_features_of_a_year_that_is_not_covered_are_missing(small):
    cut = counts_only(small, since=2015).cut(2016)
    names, values = paper_features(cut, np.arange(len(cut)))
    missing = np.isnan(values[:, names.index("citations 2 years back")])
    assert missing.tolist() == (cut.years <= 2014).tolist()


def test_persistence_takes_unknown_years_to_be_like_the_known():
    papers = pl.DataFrame({"id": ["old", "young"], "year": [2000, 2019]})
    counts = papers.with_columns(year=2020, count=5)
    corpus = citebench.build_corpus(papers, counts=counts, last_full_year=2020)
    predictions = Persistence().predict(citebench.Query(corpus, np.arange(2), 3))
    assert predictions["prediction"].to_list() == [15, 10]


def test_a_year_without_any_row_is_not_taken_for_zero(small):
    counts = yearly_counts(small).filter(pl.col("year") != 2012)
    assert citebench.build_corpus(small.papers, counts=counts).counted == (2013, 2020)


def counted(written):
    paper = pl.DataFrame({"id": "a", "year": 2000})
    counts = paper.with_columns(year=2001, count=pl.lit(written))
    return citebench.build_corpus(paper, counts=counts).citation_counts()[0]


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("12.0", 12),
        ("12.000000", 12),
        ("1,234", 1234),
        ("1.234", 1234),
        ("1 000", 1000),
        ("1E+00", 1),
        ("1.2e+01", 12),
        ("1,20E+02", 120),
    ],
)
def test_how_a_count_is_written(written, count):
    assert counted(written) == count


@pytest.mark.parametrize("written", ["1.000", "2.5", "-1", "", "1.25E+01", "1E-01", "1E+30"])
def test_what_is_no_count_names_its_paper(written):
    with pytest.raises(CitebenchError, match="count of paper 'a' in 2001"):
        counted(written)


def test_two_counts_for_one_year_are_refused(way_in):
    papers = pl.DataFrame({"id": ["a"], "year": 2000})
    counts = pl.DataFrame({"id": "a", "year": 2001, "count": [1, 2]})
    with pytest.raises(CitebenchError, match="'a' has more than one count for 2001"):
        way_in(papers=papers, counts=counts)
