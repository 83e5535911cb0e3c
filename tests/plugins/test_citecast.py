import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import torch
from scipy import stats
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import PoissonRegressor

import citebench
from citebench import CitebenchError
from citebench_citecast import likeness
from citebench_citecast.distribution import Distribution, fit_mean_factor
from citebench_citecast.field import Field
from citebench_citecast.likeness import WordCounter
from citebench_citecast.network import CENSORED, Ensemble
from citebench_citecast.season import seasons

QUICK = {"max_steps": 10, "members": 2}


@pytest.fixture(scope="module")
def planted_field():
    """Ten cohorts of 100 papers with one ageing curve, at a level that grows by 10% a year."""
    curve = np.array([20, 100, 80, 60, 40, 30, 20, 10, 10, 10])
    born = np.repeat(np.arange(2000, 2010), 100)
    papers = pl.DataFrame({"id": np.arange(1000), "year": born})

    def counts_of(year):
        counts = curve[year - born[born <= year]] * 1.1 ** (year - 2009)
        return papers.filter(born <= year).with_columns(year=year, count=np.rint(counts))

    counts = pl.concat(map(counts_of, range(2000, 2010)))
    return Field(citebench.build_corpus(papers, counts=counts, last_full_year=2009))


def test_the_field_recovers_a_planted_curve(planted_field):
    newest = np.array([999])
    assert planted_field.at_todays_level(newest, 3)[0] == pytest.approx([100, 80, 60], rel=0.02)


def test_the_field_damps_a_planted_growth(planted_field):
    assert planted_field.growth(2) == pytest.approx([1.1**0.85, 1.1 ** (0.85 + 0.85**2)], rel=0.01)


def test_the_loss_is_that_of_a_rounded_log_logistic_count():
    network = Ensemble(members=1, inputs=1, width=2, horizon=3).eval()
    features = torch.zeros(1, 1, 1)
    offsets = torch.tensor([[[0.1, 2.0, 5.0]]]).log()
    log_median, spread = (each.detach().numpy().ravel() for each in network(features, offsets))
    assert np.exp(log_median) == pytest.approx([0.1, 2.1, 7.1])

    law = stats.fisk(1 / spread[:2], scale=np.exp(log_median[:2]))
    surprise = -np.log(law.cdf([0.5, 6.5]) - law.cdf([0, 5.5])).sum()
    error = np.log(7 / 3.1) - 0.05
    loss = network.loss(features, offsets, torch.tensor([[[0.0, 6.0, CENSORED]]]))
    assert loss.item() == pytest.approx((surprise + error) / 3, rel=1e-4)


def test_the_interval_has_the_10th_and_90th_percentiles():
    distribution = Distribution(np.log([[1000.0]]), np.array([[0.3]]))
    columns = distribution.columns(means=np.array([[1200.0]]))
    with_drift = stats.fisk(1 / np.hypot(0.3, 0.05), scale=1000)
    interval = [columns["lower"].item(), columns["upper"].item()]
    assert interval == pytest.approx(with_drift.ppf([0.1, 0.9]), abs=0.75)


def numbered_papers(citing, cited):
    ids = pl.Series([f"arXiv:0801.{number:04}" for number in range(300)])
    citations = pl.DataFrame({"citing": ids[citing], "cited": ids[cited]})
    return citebench.build_corpus(pl.DataFrame({"id": ids, "year": 2008}), citations)


def test_ids_give_the_season_if_citations_point_backwards():
    earlier, later = np.sort(np.random.default_rng(0).integers(300, size=(2, 900)), axis=0)
    assert seasons(numbered_papers(later, earlier)) == pytest.approx((np.arange(300) + 0.5) / 300)


def test_ids_give_no_season_if_citations_ignore_their_order():
    assert seasons(numbered_papers(*np.random.default_rng(0).integers(300, size=(2, 900)))) is None


def test_the_words_of_a_paper_are_hashed_once_for_all_cuts(small, monkeypatch):
    expected = WordCounter().of(small)
    hashed, hash_texts = [], likeness._hashed
    monkeypatch.setattr(
        likeness, "_hashed", lambda texts: hashed.extend(texts) or hash_texts(texts)
    )
    counter = WordCounter()
    for year in (2015, 2012, 2018):
        counter.of(small.cut(year))
    assert (counter.of(small) != expected).nnz == 0
    assert len(hashed) == len(small)


def test_the_words_of_another_corpus_are_not_reused(small):
    other = citebench.simulate(100, years=5, seed=9)
    counter = WordCounter()
    counter.of(small)
    assert (counter.of(other) != WordCounter().of(other)).nnz == 0


@pytest.mark.slow
@pytest.mark.parametrize("task", ["impact", "sequence", "cold-start"])
def test_on_simulated_data_it_beats_trees_with_intervals_that_hold(task):
    corpus = citebench.simulate(4000, seed=3)
    years = {"test_year": 2014, "horizon": 3}
    ours = citebench.run(task, "citecast", corpus, **years)
    trees = citebench.run(task, "trees", corpus, settings={"rounds": 100}, **years)
    table, scores = ours.table(), ours.metrics["total"]
    assert scores["male"] < trees.metrics["total"]["male"]
    assert 0.7 < scores["coverage_cited"] < 0.95
    assert table["prediction"].is_between(table["lower"], table["upper"]).all()
    # The level is a guess.
    assert table["expected"].sum() == pytest.approx(table["truth"].sum(), rel=0.35)
    assert citebench.score(task, ours.predictions, corpus, **years).metrics == ours.metrics


def test_the_published_protocol_of_cold_start_gives_it_no_later_cohort(small):
    options = {"protocol": "published", "test_year": 2015, "horizon": 3}
    result = citebench.run("cold-start", "citecast", small, settings=QUICK, **options)
    assert result.training_cuts == len(range(2009, 2014))


def test_the_published_protocol_of_sequence_is_refused(small):
    with pytest.raises(CitebenchError, match="asks for none"):
        citebench.run("sequence", "citecast", small, protocol="published")


@pytest.mark.parametrize(
    ("test_year", "cuts"), [(2017, range(2009, 2014)), (2014, range(2009, 2012))]
)
def test_validation_gives_it_no_cut_that_holds_the_scored_labels(small, test_year, cuts):
    """At 2014 the corpus is too short to go a horizon back, so held-out papers are scored."""
    options = {"split": "valid", "test_year": test_year, "horizon": 3}
    result = citebench.run("impact", "citecast", small, settings=QUICK, **options)
    assert result.training_cuts == len(cuts)


@pytest.mark.parametrize("name", ["patience", "validations", "max_valid", "precision", "preset"])
def test_a_setting_that_it_has_no_use_for_is_refused(small, name):
    with pytest.raises(CitebenchError, match=f"setting '{name}'"):
        citebench.run("impact", "citecast", small, settings={name: 1})


def test_words_are_hashed_as_scikit_learn_hashes_them():
    texts = ["A snake_case, 2 CO₂ x² l'été ÉTÉ été", "", "ΟΔΟΣ İstanbul 可视化 e\u0301tude ½½ 42"]
    hasher = HashingVectorizer(n_features=2**16, alternate_sign=False, norm=None)
    expected = hasher.transform(texts).toarray()
    counts = likeness._hashed(pl.Series(texts)).toarray()
    assert np.where(counts, np.exp(counts - 1), 0) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_the_mean_factor_is_scikit_learns_poisson_regression(scale):
    rng = np.random.default_rng(0)
    log_median, spread = rng.normal(size=(300, 1)), rng.random((300, 1))
    labels = scale * rng.poisson(np.exp(log_median + 3 * spread))
    median = np.exp(log_median[:, 0])
    regressors = np.column_stack([spread, np.log1p(1 / median)])
    regression = PoissonRegressor(alpha=1e-3, solver="newton-cholesky", tol=1e-9)
    regression.fit(regressors, labels[:, 0] / median + 1e-9, median)
    factor = fit_mean_factor(Distribution(log_median, spread), labels, np.ones(300))
    assert factor == pytest.approx([*regression.coef_, regression.intercept_], abs=1e-6)


@pytest.mark.slow
def test_a_run_imports_no_library_that_takes_seconds_and_is_not_needed():
    script = (
        f"import sys, citebench; citebench.run('impact', 'citecast', settings={QUICK});"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    unneeded = {"torch._dynamo", "sklearn", "scipy.stats", "pandas", "pyarrow", "numba"}
    assert unneeded & set(done.stdout.decode().split()) == set()
