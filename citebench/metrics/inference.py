"""Intervals and tests from an estimate's variance, and corrections for making many tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIGNIFICANT = 0.05
# Less than this is the rounding error of a sum, so equal models tie.
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Estimate:
    """A `value`, its `variance`, and the `degrees_of_freedom` with which that is known."""

    value: float
    variance: float
    degrees_of_freedom: float

    def interval(self) -> tuple[float, float]:
        """The ends of its 95% interval, from Student's t."""
        from scipy.special import stdtrit  # slow to import, which no metric should pay

        errors = float(stdtrit(self.degrees_of_freedom, 1 - SIGNIFICANT / 2))
        reach = errors * math.sqrt(self.variance)
        return self.value - reach, self.value + reach

    def p_value(self) -> float:
        """The two-sided p-value of Student's test that the true value is 0."""
        from scipy.special import stdtr

        if abs(self.value) < _NEGLIGIBLE:
            return 1.0
        if (error := math.sqrt(self.variance)) < _NEGLIGIBLE:
            return 0.0
        return 2 * float(stdtr(self.degrees_of_freedom, -abs(self.value) / error))


def across_corpora(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of the `estimates` of some corpora, as an estimate for corpora in general.

    Its variance is that of a bootstrap with two levels, which draws corpora and then resamples
    within each. The first level has a closed form, taken here without its bias. The degrees of
    freedom are those of the corpora: a bootstrap's own percentiles are too narrow for so few.
    One corpus says nothing about others, so its estimate is returned as it is.
    """
    if (corpora := len(estimates)) == 1:
        return estimates[0]
    values = np.array([each.value for each in estimates])
    within = sum(each.variance for each in estimates) / corpora
    return Estimate(float(values.mean()), float(values.var(ddof=1) + within) / corpora, corpora - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """The `p_values` in their own order, corrected so as to bound the chance of any false claim."""
    order = np.argsort(p_values, kind="stable")
    multiplied = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.maximum.accumulate(multiplied).clip(max=1)
    return corrected[np.argsort(order)].tolist()


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """The `p_values` in their own order, corrected so as to bound the share of false claims."""
    largest_first = np.argsort(p_values, kind="stable")[::-1]
    count = len(largest_first)
    multiplied = np.array(p_values)[largest_first] * count / np.arange(count, 0, -1)
    return np.minimum.accumulate(multiplied)[np.argsort(largest_first)].tolist()
