import numpy as np
import pytest

from citebench.metrics import bootstrap


def test_the_interval_of_a_mean_is_that_of_theory():
    values = np.random.default_rng(0).normal(1, 2, 400)
    (resampled,) = bootstrap.resampled_means([values[None]], np.ones(400))
    low, high = bootstrap.interval(resampled)
    reach = 1.96 * values.std() / 20
    assert low == pytest.approx(values.mean() - reach, abs=0.015)
    assert high == pytest.approx(values.mean() + reach, abs=0.015)


def test_the_test_is_paired_and_minds_the_seeds():
    errors = np.random.default_rng(0).normal(5, 2, (1, 300))
    by_seed = np.array([[-0.5], [0.1], [0.7]])
    models = [errors, errors, errors + 0.01, errors + by_seed]
    base, same, worse, erratic = bootstrap.resampled_means(models, np.ones(300))
    assert bootstrap.p_value(same, base) == 1
    assert bootstrap.p_value(worse, base) < 0.001
    assert bootstrap.p_value(erratic, base) > 0.3


def test_holm_by_hand():
    assert bootstrap.holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])
