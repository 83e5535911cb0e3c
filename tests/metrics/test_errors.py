import math

import numpy as np
import pytest
from sklearn.metrics import r2_score, root_mean_squared_log_error

from citebench import metrics

# On the log scale these are 0, 1, 2 against 0, 2, 0.
TRUTH = [0, math.e - 1, math.e**2 - 1]
PREDICTION = [-5, math.e**2 - 1, 0]


def test_male_by_hand():
    assert metrics.male(TRUTH, PREDICTION) == pytest.approx(1)


def test_rmsle_by_hand():
    assert metrics.rmsle(TRUTH, PREDICTION) == pytest.approx(math.sqrt(5 / 3))


def test_log_r2_by_hand():
    assert metrics.log_r2(TRUTH, PREDICTION) == pytest.approx(1 - 5 / 2)


@pytest.mark.parametrize("seed", range(10))
def test_they_equal_scikit_learn(seed):
    truth, prediction = np.random.default_rng(seed).poisson(1.5, (2, 40))
    rmsle = root_mean_squared_log_error(truth, prediction)
    assert metrics.rmsle(truth, prediction) == pytest.approx(rmsle)
    log_r2 = r2_score(np.log1p(truth), np.log1p(prediction))
    assert metrics.log_r2(truth, prediction) == pytest.approx(log_r2)


def test_log_r2_is_undefined_for_a_constant_truth():
    assert metrics.log_r2([2, 2], [1, 3]) is None


def test_coverage_includes_the_ends():
    assert metrics.coverage([0, 2, 5, 9], [0, 3, 1, 1], [0, 4, 5, 8]) == 0.5


def test_pinball_by_hand():
    # The errors are ln 4 - ln 2 above the low quantile, and ln 8 - ln 4 below the high one.
    assert metrics.pinball([3], {0.1: [1], 0.9: [7]}) == pytest.approx(0.1 * np.log(2))
    assert metrics.pinball([3], {0.1: [7], 0.9: [1]}) == pytest.approx(0.9 * np.log(2))
