"""citecast on corpora whose papers or citations come unevenly."""

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.testing.corpora import tables
from citebench_citecast.field import Field
from citebench_citecast.uneven import Volume
from tests.corpora import yearly_counts

# The share of each year that is kept, by the number of years since 2014.
SHARES = {
    "every other year": lambda since: since % 2 == 0,
    "every third year": lambda since: since % 3 == 0,
    "every other year thin": lambda since: np.where(since % 2 == 0, 1, 0.2),
    "a missing year": lambda since: since != 0,
    "a thin year": lambda since: np.where(since == -1, 0.1, 1),
    "a late start": lambda since: np.where(since < -5, 0.02, 1),
    "a burst": lambda since: np.where(since == 0, 1, 0.3),
    "most of it stops": lambda since: np.where(since < -1, 1, 0.3),
}
FEW_MEMBERS = {"members": 2}


@pytest.fixture(scope="module")
def even():
    return citebench.simulate(4000, years=24, seed=11)


def thinned(corpus, pattern, counts="inside"):
    """The corpus with a share of each year's papers, or for `thinned` counts, of its citations."""
    rng = np.random.default_rng(0)
    papers, citations = tables(corpus)
    if counts == "thinned":
        yearly = yearly_counts(corpus)
        shares = SHARES[pattern](yearly["year"].to_numpy() - 2014)
        yearly = yearly.with_columns(count=rng.binomial(yearly["count"], shares))
        return citebench.build_corpus(papers, counts=yearly, last_full_year=2020)
    papers = papers.filter(rng.random(len(corpus)) < SHARES[pattern](corpus.years - 2014))
    kept = papers["id"].implode()
    if counts == "outside":
        yearly = yearly_counts(corpus).filter(pl.col("id").is_in(kept))
        return citebench.build_corpus(papers, counts=yearly, last_full_year=2020)
    citations = citations.filter(pl.col("citing").is_in(kept), pl.col("cited").is_in(kept))
    return citebench.build_corpus(papers, citations, last_full_year=2020)


def volume(oldest_first):
    received = np.array(oldest_first[::-1], float)
    return Volume(received, np.ones_like(received))


@pytest.mark.parametrize(
    ("past", "coming"),
    [
        ([0, 100] * 4, [0, 100, 0]),
        ([100, 0] * 4, [100, 0, 100]),
        ([100, 20] * 4, [100, 20, 100]),
        ([100, 0, 0] * 3 + [100, 0], [0, 100, 0]),
        ([0, 0, 100, 0, 0] * 2, [0, 0, 100]),
        ([100] * 7 + [0], [100] * 3),
        ([100] * 5 + [500, 100, 100], [100] * 3),
        ([100] * 6 + [20, 20], [20] * 3),
        ([1, 9, 1, 9, 0, 400, 400, 400], [400] * 3),
        ([100, 0, 100, 100, 0, 0, 0, 100], [50] * 3),
    ],
)
def test_the_coming_years_are_like_the_usual_ones(past, coming):
    assert volume(past).usual_levels(3, slope=0).tolist() == coming


def test_the_slope_passes_over_the_gaps():
    growing = 100 * 1.1 ** np.arange(8) * np.tile([1, 0], 4)
    assert volume(growing).slope() == pytest.approx(np.log(1.1))


def test_chance_makes_no_jump_among_small_counts():
    assert not volume([1, 4, 0, 5, 2, 0, 3]).jumps().any()


def test_no_cut_of_an_even_corpus_is_uneven(even):
    assert not any(Field(even.cut(year)).is_uneven for year in range(even.years[0], 2021))


@pytest.mark.parametrize("name", ["vispub", "hepth", "arxiv-1996"])
def test_no_cut_of_a_benchmark_is_uneven(real_data, name):
    dataset = citebench.open_dataset(name)
    years = range(dataset.corpus.years[0], dataset.test_year + 1)
    assert not any(Field(dataset.corpus.cut(year)).is_uneven for year in years)


@pytest.mark.parametrize("counts", ["inside", "outside", "thinned"])
@pytest.mark.parametrize("pattern", SHARES)
def test_the_field_foresees_the_total_from_odd_and_even_years(even, pattern, counts):
    corpus = thinned(even, pattern, counts)
    for year, horizon in [(2014, 3), (2015, 4)]:
        cut = corpus.cut(year)
        field = Field(cut)
        rates = field.at_todays_level(np.arange(len(cut)), horizon) * field.growth(horizon)
        truth = corpus.citation_counts(year + 1, year + horizon)[: len(cut)].sum()
        assert rates.sum() == pytest.approx(truth, rel=0.35), year


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "counts", "task", "year", "horizon"),
    [
        ("every other year", "inside", "impact", 2014, 3),
        ("every other year", "inside", "sequence", 2015, 4),
        ("every other year", "inside", "cold-start", 2014, 4),
        ("every other year", "outside", "impact", 2015, 3),
        ("every third year", "thinned", "impact", 2015, 3),
        ("a missing year", "inside", "impact", 2014, 2),
        ("a missing year", "outside", "cold-start", 2015, 3),
        ("a late start", "inside", "impact", 2014, 3),
        ("a burst", "inside", "impact", 2014, 3),
        ("most of it stops", "inside", "sequence", 2015, 3),
    ],
)
def test_the_total_is_near_the_truth_and_the_error_below_the_baselines(
    even, pattern, counts, task, year, horizon
):
    corpus = thinned(even, pattern, counts)
    years = {"test_year": year, "horizon": horizon}
    ours = citebench.run(task, "citecast", corpus, settings=FEW_MEMBERS, **years)
    naive = citebench.run(task, "mean" if task == "cold-start" else "persistence", corpus, **years)
    table = ours.table()
    assert table["expected"].sum() == pytest.approx(table["truth"].sum(), rel=0.35)
    assert ours.metrics["total"]["male"] < naive.metrics["total"]["male"]


@pytest.mark.slow
def test_a_forecast_has_citations_only_in_the_years_of_a_biennial_venue(even):
    corpus = thinned(even, "every other year")
    known = corpus.cut(2016)
    forecast = citebench.predict("sequence", "citecast", known, horizon=3, settings=FEW_MEMBERS)
    totals = forecast.table.select(
        "expected_2017", "expected_2017_2018", "expected_2017_2019"
    ).sum()
    in_2018 = corpus.citation_counts(2018, 2018)[: len(known)].sum()
    assert totals.row(0) == pytest.approx((0, in_2018, in_2018), abs=0.2 * in_2018)


@pytest.mark.slow
def test_a_small_biennial_corpus_is_forecast_about_what_it_last_received(mirror):
    """Its papers received 499 citations in the last five full years."""
    table = citebench.predict("impact", "citecast", mirror / "cases/faults/biennial").table
    assert table["expected_2023_2027"].sum() == pytest.approx(499, rel=0.35)
