import numpy as np
import pytest
from scipy import stats

from citebench.metrics import bootstrap


def resampled(*runs):
    """Each run has one value in each block."""
    return bootstrap.resampled_means(np.array(runs), np.ones_like(runs))


@pytest.mark.parametrize("papers", [5, 400])
def test_the_interval_of_a_mean_is_that_of_student(papers):
    values = np.random.default_rng(0).normal(1, 2, papers)
    (mean,) = resampled(values)
    low, high = mean.estimate().interval()
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (low + high) / 2 == pytest.approx(values.mean())
    assert high - low == pytest.approx(expected.high - expected.low, rel=0.05)


def test_the_values_of_a_block_move_together():
    sums = np.array([[0.0, 100.0] * 50])
    (mean,) = bootstrap.resampled_means(sums, np.full_like(sums, 100))
    assert mean.estimate().variance == pytest.approx(0.25 / 99, rel=0.1)


def test_one_block_says_nothing_of_the_noise():
    assert resampled([1.0]) == [None]


def test_a_difference_is_paired():
    errors = np.random.default_rng(0).normal(5, 2, 300)
    base, same, worse = resampled(errors, errors, errors + 0.01)
    assert (same - base).estimate().p_value() == 1
    assert (worse - base).estimate().p_value() < 0.001


def test_a_difference_in_one_paper_is_not_significant():
    errors = np.ones(300)
    base, other = resampled(errors, np.append(errors[1:], 50))
    assert (other - base).estimate().p_value() == pytest.approx(0.32, abs=0.03)


def test_where_only_seeds_differ_the_test_is_welchs():
    errors = np.random.default_rng(0).normal(5, 2, 300)
    shifts = [[-0.5, 0.1, 0.7], [0.9, 1.0, 1.4, 1.2]]
    first, second = (
        bootstrap.mean_over_seeds(resampled(*(errors + shift for shift in own))) for own in shifts
    )
    expected = stats.ttest_ind(*shifts, equal_var=False).pvalue
    assert (first - second).estimate().p_value() == pytest.approx(expected)


def test_windows_of_the_same_papers_are_no_more_evidence_than_one():
    values = np.random.default_rng(0).normal(1, 2, 300)
    one, again = resampled(values, values)
    both = bootstrap.mean_of([one, again]).estimate()
    assert both.value == pytest.approx(values.mean())
    assert both.variance == pytest.approx(one.estimate().variance)


def test_windows_of_other_papers_are_independent():
    sizes = np.kron(np.eye(2), np.ones(300))
    values = np.random.default_rng(0).normal(1, 2, 600)
    both = bootstrap.mean_of(bootstrap.resampled_means(values * sizes, sizes))
    assert both.estimate().variance == pytest.approx(values.var() / 600, rel=0.1)
