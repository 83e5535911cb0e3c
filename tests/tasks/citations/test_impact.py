from collections import Counter

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.tasks import Options
from citebench.tasks.citations.impact import Impact
from citebench.testing.corpora import tangled, with_another_future
from tests.corpora import increments


@pytest.mark.parametrize("seed", range(3))
def test_truth_and_labels_are_the_citations_of_their_windows(seed):
    corpus = tangled(seed, 120)
    task = Impact(corpus, Options(test_year=2009, horizon=3))
    (query,), training = task.queries(), task.training()
    assert task.truth()["truth"].to_list() == increments(corpus, query)
    assert task.truth().select("prev", "fresh", "immed").rows() == [
        (y <= 2006, y > 2006, y == 2009) for y in query.corpus.years
    ]
    for examples in (*training.recent(3), *training.valid, training.examples(2007, horizon=2)):
        assert examples.labels.tolist() == increments(corpus, examples)
        assert examples.corpus.citations["year"].max() <= examples.year
    assert training.cuts_used == {2004, 2005, 2006, 2007}


def test_slices_by_citations_so_far():
    corpus = citebench.simulate(600, seed=2)
    result = citebench.run("impact", "mean", corpus, test_year=2016, horizon=2)
    received = Counter(corpus.citations.filter(pl.col("year") <= 2016)["cited"])
    so_far = [received[row] for row in range((corpus.years <= 2016).sum())]
    assert result.table()["so_far"].to_list() == so_far
    assert result["uncited"]["n"] == so_far.count(0)
    assert result["cited_1_to_4"]["n"] == sum(1 <= count <= 4 for count in so_far)
    assert result["cited_5_to_19"]["n"] == sum(5 <= count <= 19 for count in so_far)
    assert result["cited_20_up"]["n"] == sum(count >= 20 for count in so_far)


def test_no_label_reaches_past_the_test_year(small):
    with pytest.raises(ValueError, match="not known in 2017"):
        Impact(small, Options(test_year=2017, horizon=3)).training().examples(2015)


def test_validation_papers_are_held_out_of_every_cut():
    training = Impact(citebench.simulate(6000), Options()).training()
    valid = set(training.valid[0].ids)
    assert len(valid) / len(training.valid[0].corpus) == pytest.approx(0.15, abs=0.02)
    assert all(valid.isdisjoint(examples.ids) for examples in training.recent(5))


@pytest.mark.parametrize(
    ("horizon", "train", "valid"), [(5, 2010, 2012), (3, 2012, 2013), (2, 2013, 2013)]
)
def test_the_published_protocol_has_the_papers_windows(horizon, train, valid):
    training = Impact(
        "demo", Options(protocol="published", test_year=2015, horizon=horizon)
    ).training()
    assert training.examples().year == train
    assert training.valid[0].year == valid
    (held_out,) = training.valid
    assert len(training.examples()) + len(held_out) * (train == valid) == len(
        training.examples().corpus
    )
    assert (len(held_out) == len(held_out.corpus)) == (train != valid)


def test_max_targets_is_a_nested_sample_that_ignores_the_future(small):
    def sample(corpus, size):
        return set(
            Impact(corpus, Options(test_year=2017, horizon=3, max_targets=size)).truth()["id"]
        )

    assert len(sample(small, 20)) == 20
    assert sample(small, 20) < sample(small, 50) == sample(with_another_future(small, 2017), 50)
    training = Impact(small, Options(horizon=2, max_targets=40)).training()
    assert len(training.examples()) + len(training.valid[0]) == 40
    assert 0 < len(training.valid[0]) < 15  # the two hashes are unrelated


@pytest.mark.parametrize(
    ("options", "years"),
    [
        ({}, (2015, 5)),
        ({"last_full_year": 2016}, (2013, 3)),
        ({"horizon": 2}, (2018, 2)),
        ({"test_year": 2018}, (2018, 2)),
        ({"test_year": 2012}, (2012, 3)),
    ],
)
def test_default_years(small, options, years):
    task = Impact(small, Options(**options))
    assert task.years["test"] == years[0]
    assert task.years["horizon"] == years[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"test_year": 2018, "horizon": 3},
            "needs citations through 2021.*last full year .* is 2020",
        ),
        ({"test_year": 2020}, "needs citations through 2021"),
        ({"horizon": 7}, "too short to train on"),
        ({"last_full_year": 2010}, "too short to train on"),
        ({"last_full_year": 2030}, "citations span 2009-2020"),
        ({"horizon": 0}, "at least 1"),
        ({"protocol": "strikt"}, "Did you mean 'strict'"),
    ],
)
def test_impossible_years_are_refused(small, options, message):
    with pytest.raises(CitebenchError, match=message):
        Impact(small, Options(**options))


def test_spearman_is_taken_within_cohorts():
    table = pl.DataFrame(
        {"year": [1, 1, 2, 2], "truth": [0, 1, 8, 9], "prediction": [1.0, 0, 9, 8]}
    )
    scores = Impact.score(table.with_columns(prev=True, fresh=False, immed=False))
    assert scores["total"]["spearman"] == pytest.approx(-1)
    assert scores["fresh"] == {
        "n": 0,
        "male": None,
        "log_r2": None,
        "rmsle": None,
        "spearman": None,
    }


@pytest.mark.parametrize(("model", "centre"), [("mean", np.mean), ("median", np.median)])
def test_constant_baselines_are_taken_on_the_log_scale(small, model, centre):
    labels = Impact(small, Options()).training().examples().labels
    predictions = pl.read_parquet(citebench.run("impact", model, small).predictions)["prediction"]
    assert predictions.unique().to_list() == pytest.approx([np.exp(centre(np.log(1 + labels))) - 1])
