import math

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, ndcg_score

from citebench import metrics


def test_spearman_by_hand():
    assert metrics.spearman([1, 2, 3, 4], [1, 3, 2, 4]) == pytest.approx(0.8)


def test_spearman_of_a_constant():
    assert metrics.spearman([2, 2], [1, 3]) is None
    assert metrics.spearman([1, 2], [3, 3]) == 0


def test_ndcg_by_hand():
    expected = 3 / math.log2(3) / (3 + 1 / math.log2(3))
    assert metrics.ndcg([0, 3, 1], [9, 5, 1], 2) == pytest.approx(expected)


def test_ndcg_is_undefined_without_a_gain():
    assert metrics.ndcg([0, 0], [1, 2], 5) is None


def test_average_precision_by_hand():
    assert metrics.average_precision([1, 0, 1, 0], [4, 3, 2, 1]) == pytest.approx((1 + 2 / 3) / 2)
    assert metrics.average_precision([1, 0, 0, 0], [7] * 4) == 0.25


def test_map_is_the_mean_over_papers_that_have_a_positive():
    found = metrics.mean_over_groups(
        metrics.average_precision, [1, 0, 0, 0, 1], [2, 2, 5, 1, 1], ["a", "b", "c", "a", "b"]
    )
    assert found == pytest.approx((1 + 0.5) / 2)


@pytest.mark.parametrize("seed", range(10))
def test_they_equal_scipy_and_scikit_learn_under_ties(seed):
    random = np.random.default_rng(seed)
    truth = random.poisson(1.5, 40)
    prediction = random.integers(6, size=40) / 2
    correlation = spearmanr(truth, prediction).statistic
    assert metrics.spearman(truth, prediction) == pytest.approx(correlation)
    precision = average_precision_score(truth > 1, prediction)
    assert metrics.average_precision(truth > 1, prediction) == pytest.approx(precision)
    for k in (1, 10, 100):
        ndcg = ndcg_score([truth], [prediction], k=k)
        assert metrics.ndcg(truth, prediction, k) == pytest.approx(ndcg)
