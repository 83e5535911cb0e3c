from math import sqrt

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import Context, Examples, Query, Training
from citebench.data.datasets import demos
from citebench_baselines.simple import CohortMean, InDegree, Mean, Median, Persistence, Rate
from citebench_baselines.tracing import CueRule, Mentions, Random
from citebench_baselines.trees import MedianBooster, TreesSettings
from tests.documents import one_paper, query_of


@pytest.fixture
def corpus():
    """The paper `a` is cited 1, 2 and 4 times in 2018-2020, and `b` 3 and 5 times in 2019-2020."""
    papers = pl.DataFrame({"id": list("abc"), "year": [2010, 2019, 2019]})
    counts = pl.DataFrame(
        {
            "id": list("aaabbc"),
            "year": [2018, 2019, 2020, 2019, 2020, 2020],
            "count": [1, 2, 4, 3, 5, 0],
        }
    )
    return citebench.build_corpus(papers, counts=counts, last_full_year=2020)


def predictions(model, query):
    return model.predict(query)["prediction"].to_list()


@pytest.mark.parametrize(
    ("model_class", "expected"),
    [(Mean, (1 * 4 * 16) ** (1 / 3) - 1), (CohortMean, sqrt(4 * 9) - 1), (Median, 3)],
)
def test_the_centre_is_taken_on_the_log_scale(corpus, model_class, expected):
    labels = {2019: [0, 3, 15], 2018: [8, 8, 8]}

    def examples(year, horizon):
        return Examples(corpus, np.arange(3), horizon, np.array(labels[year]))

    model = model_class()
    model.fit(Training(examples, list, first_year=2018, year=2019, horizon=1))
    assert predictions(model, Query(corpus, np.arange(2), 1)) == pytest.approx([expected] * 2)


def test_persistence_repeats_the_last_years_and_scales_up_for_unknown_ones(corpus):
    old_paper = Query(corpus, np.array([0]), 4, stepwise=True)
    assert predictions(Persistence(), old_paper) == pytest.approx([4, 6, 7, 7 * 4 / 3])


def test_rate_repeats_the_last_year(corpus):
    assert predictions(Rate(), Query(corpus, np.arange(3), 3)) == [12, 15, 0]
    assert predictions(Rate(), Query(corpus, np.array([0]), 3, stepwise=True)) == [4, 8, 12]


def test_persistence_does_not_scale_up_for_years_before_a_paper(corpus):
    assert predictions(Persistence(), Query(corpus, np.array([1]), 4)) == [8]


@pytest.mark.parametrize(
    ("model_class", "expected"), [(Persistence, [2, 5]), (Rate, [2, 5]), (InDegree, [3, 7])]
)
def test_the_rules_under_the_published_protocol_of_sequence(corpus, model_class, expected):
    query = Query(corpus, np.array([0]), 2, stepwise=True, same_year=True)
    assert predictions(model_class(), query) == expected


def test_the_booster_finds_the_median_and_not_the_mean():
    features = np.repeat([[0.0], [1.0]], 50, axis=0)
    logs = np.r_[np.tile([0, 0, 0, 5, 5], 10), np.tile([2, 2, 2, 9, 9], 10)]
    settings = TreesSettings(rounds=30, learning_rate=0.3)
    booster = MedianBooster.fit(features, logs, np.ones(100), settings, seed=0)
    assert booster.predict(np.array([[0.0], [1.0]])) == pytest.approx([0, 2], abs=0.01)


def test_mentions_are_counted():
    assert predictions(Mentions(), query_of(one_paper())) == [2, 1, 0]


@pytest.mark.parametrize(("distance", "score"), [(99, 1), (100, 0)])
def test_the_rule_reaches_99_characters_in_any_letter_case(distance, score):
    # The filler keeps the introduction's mentions out of reach, and a space precedes the mention.
    cue = "x" * 100 + " INSPIRED BY ".ljust(distance, "x")
    assert predictions(CueRule(), query_of(one_paper(cue))) == [score, 0, 0]


def test_a_random_score_does_not_depend_on_the_other_papers():
    documents = demos.documents(3)
    last = documents.subset(documents.papers["id"][-1:])
    alone = predictions(Random(), query_of(last))
    assert predictions(Random(), query_of(documents))[-len(alone) :] == alone


def test_random_scores_follow_the_seed():
    query = query_of(one_paper())
    assert predictions(Random(), query) != predictions(Random(context=Context(seed=1)), query)
