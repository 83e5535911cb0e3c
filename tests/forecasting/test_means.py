import numpy as np
import pytest

from citebench.forecasting.means import fit_mean_weights, means_of


def test_the_weights_find_the_true_means():
    random = np.random.default_rng(0)
    medians = random.integers(0, 20, (20_000, 1)).astype(float)
    labels = random.poisson(1.3 * medians + 0.4)
    weights = fit_mean_weights(medians, labels)
    at_0, at_16 = means_of(np.array([[0.0], [16.0]]), weights).ravel()
    assert means_of(medians, weights).sum() == pytest.approx(labels.sum(), abs=2)
    assert at_0 == pytest.approx(0.4, abs=0.06)
    assert at_16 == pytest.approx(21.2, rel=0.02)


def test_a_later_step_never_has_less():
    means = means_of(np.array([[4.0, 4.0], [0.0, 9.0]]), [[2, 1, 0.5], [1, 0, 0]])
    assert means.tolist() == [[10.5, 10.5], [0.5, 9]]
