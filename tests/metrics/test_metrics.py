import math

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as sk

from citebench import metrics

E = math.e
ORDER_FREE = [
    metrics.male,
    metrics.rmsle,
    metrics.log_r2,
    metrics.spearman,
    metrics.average_precision,
]


def tied(seed, size=40):
    rng = np.random.default_rng(seed)
    return rng.poisson(1.5, size), rng.integers(6, size=size) / 2


def test_errors_by_hand():
    truth, prediction = [0, E - 1, E**2 - 1], [-5, E**2 - 1, 0]  # logs: 0 1 2 against 0 2 0
    assert metrics.male(truth, prediction) == pytest.approx(1)
    assert metrics.rmsle(truth, prediction) == pytest.approx(math.sqrt(5 / 3))
    assert metrics.log_r2(truth, prediction) == pytest.approx(1 - 5 / 2)


def test_rankings_by_hand():
    assert metrics.spearman([1, 2, 3, 4], [1, 3, 2, 4]) == pytest.approx(0.8)
    assert metrics.ndcg([0, 3, 1], [9, 5, 1], 2) == pytest.approx(
        3 / math.log2(3) / (3 + 1 / math.log2(3))
    )
    assert metrics.average_precision([1, 0, 1, 0], [4, 3, 2, 1]) == pytest.approx((1 + 2 / 3) / 2)
    assert metrics.average_precision([1, 0, 0, 0], [7] * 4) == 0.25


def test_map_is_the_mean_over_papers_that_have_a_positive():
    truth, scores, papers = [1, 0, 0, 0, 1], [2, 2, 5, 1, 1], ["a", "b", "c", "a", "b"]
    assert metrics.mean_over_groups(
        metrics.average_precision, truth, scores, papers
    ) == pytest.approx((1 + 0.5) / 2)


def test_silhouette_by_hand():
    expected = np.mean([1 - 1 / 4.5, 1 - 1 / 3.5, 1 - 1 / 3.5, 1 - 1 / 4.5])
    assert metrics.silhouette([[0], [1], [4], [5]], [0, 0, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_they_equal_scipy_and_scikit_learn_under_ties(seed):
    truth, prediction = tied(seed)
    assert metrics.spearman(truth, prediction) == pytest.approx(
        spearmanr(truth, prediction).statistic
    )
    assert metrics.rmsle(truth, prediction) == pytest.approx(
        sk.root_mean_squared_log_error(truth, prediction)
    )
    assert metrics.log_r2(truth, prediction) == pytest.approx(
        sk.r2_score(np.log1p(truth), np.log1p(prediction))
    )
    assert metrics.average_precision(truth > 1, prediction) == pytest.approx(
        sk.average_precision_score(truth > 1, prediction)
    )
    for k in (1, 10, 100):
        assert metrics.ndcg(truth, prediction, k) == pytest.approx(
            sk.ndcg_score([truth], [prediction], k=k)
        )


@pytest.mark.parametrize("metric", [*ORDER_FREE, lambda *pair: metrics.ndcg(*pair, 10)])
@pytest.mark.parametrize("seed", range(3))
def test_no_metric_depends_on_row_order(metric, seed):
    truth, prediction = tied(seed)
    order = np.random.default_rng(seed).permutation(len(truth))
    assert metric(truth[order], prediction[order]) == pytest.approx(
        metric(truth, prediction), abs=1e-12
    )


def test_undefined_values_are_none():
    assert [metric([], []) for metric in ORDER_FREE] == [None] * len(ORDER_FREE)
    assert (
        metrics.log_r2([2, 2], [1, 3])
        is metrics.spearman([2, 2], [1, 3])
        is metrics.ndcg([0, 0], [1, 2], 5)
        is None
    )
    assert metrics.silhouette([[0], [1]], [0, 0]) is None
    assert metrics.spearman([1, 2], [3, 3]) == 0


def test_intervals():
    assert metrics.coverage([0, 2, 5, 9], [0, 3, 1, 1], [0, 4, 5, 8]) == 0.5
    # The errors are ln 4 - ln 2 above the low quantile, and ln 8 - ln 4 below the high one.
    assert metrics.pinball([3], {0.1: [1], 0.9: [7]}) == pytest.approx(0.1 * np.log(2))
    assert metrics.pinball([3], {0.1: [7], 0.9: [1]}) == pytest.approx(0.9 * np.log(2))


def test_the_share_that_clusters_explain():
    assert metrics.explained_share([1, 3, 5, 7], [0, 0, 1, 1]) == pytest.approx(
        1 - (4 / 2) / (20 / 3)
    )
