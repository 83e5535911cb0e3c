from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from citebench.metrics.inference import Estimate, across_corpora, benjamini_hochberg, holm

LOG_RATIOS = [-0.08, -0.09, -0.21, -0.05, 0.01]


def across(values, variances=0.0):
    pairs = np.broadcast_arrays(values, variances)
    return across_corpora([Estimate(*each, 1000) for each in zip(*pairs, strict=True)])


def test_without_noise_within_corpora_it_is_students_test_of_the_corpora():
    expected = stats.ttest_1samp(LOG_RATIOS, 0)
    assert across(LOG_RATIOS).p_value() == pytest.approx(expected.pvalue)
    assert across(LOG_RATIOS).interval() == pytest.approx(tuple(expected.confidence_interval()))


def test_the_variance_is_that_of_a_bootstrap_with_two_levels():
    random, spreads = np.random.default_rng(0), np.array([0.02, 0.05, 0.1, 0.01, 0.08])
    drawn = random.integers(5, size=(200_000, 5))
    first_level = np.take(LOG_RATIOS, drawn).mean(axis=1).var() * 5 / 4
    second_level = random.normal(0, spreads[drawn]).mean(axis=1).var()
    expected = first_level + second_level
    assert across(LOG_RATIOS, spreads**2).variance == pytest.approx(expected, rel=0.01)


def test_corpora_that_agree_by_chance_do_not_hide_the_noise_within_them():
    assert across([0.1, 0.1], 0.05**2).p_value() > 0.2


def test_one_corpus_keeps_its_own_estimate():
    assert across_corpora([Estimate(1, 2, 3)]) == Estimate(1, 2, 3)


@pytest.mark.parametrize("corpora", [2, 5])
def test_a_model_that_is_no_better_in_general_wins_one_time_in_twenty(corpora):
    """On each corpus one of the two is truly better, and its many papers would show that."""
    random, noise = np.random.default_rng(0), 0.001
    differences = random.normal(0, 0.05, (3000, corpora)) + random.normal(0, noise, (3000, corpora))
    claims = [across(each, noise**2).p_value() < 0.05 for each in differences]
    assert np.mean(claims) == pytest.approx(0.05, abs=0.012)


def test_unequal_corpora_make_no_more_false_claims():
    random, spreads = np.random.default_rng(0), np.array([0.002, 0.005, 0.01, 0.03, 0.1])
    differences = random.normal(0, np.hypot(spreads, 0.01), (2000, 5))
    assert np.mean([across(each, spreads**2).p_value() < 0.05 for each in differences]) < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("levels", [[0] * 6, [0, 0, 0, 0.3, 0.3, 0.6]])
def test_at_most_one_claim_in_twenty_among_all_pairs_is_false(levels):
    random, pairs = np.random.default_rng(0), list(combinations(range(6), 2))
    is_tie = np.array([levels[first] == levels[second] for first, second in pairs])
    shares = []
    for losses in random.normal(levels, 0.05, (1000, 5, 6)):
        raw = [across(losses[:, first] - losses[:, second]).p_value() for first, second in pairs]
        claimed = np.array(benjamini_hochberg(raw)) < 0.05
        shares.append((claimed & is_tie).sum() / max(claimed.sum(), 1))
    assert np.mean(shares) < 0.05


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])


def test_benjamini_hochberg_is_that_of_scipy():
    p_values = np.random.default_rng(0).uniform(size=30).round(1) ** 3
    assert benjamini_hochberg(p_values) == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize("correct", [holm, benjamini_hochberg])
def test_no_tests_need_no_correction(correct):
    assert correct([]) == []
