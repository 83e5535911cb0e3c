"""How a score varies with the papers that it was measured on, and with the model's seed.

Papers lie in `BLOCKS` blocks, and each resampling gives each block a random weight: this is the
Bayesian bootstrap. The weights never change. So a paper weighs the same for every model, which
pairs their scores, and in every window, which keeps windows that share papers dependent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, variance

import numpy as np
from numpy.typing import NDArray

from citebench.metrics.inference import Estimate

BLOCKS = 2000
RESAMPLES = 2000
Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Resampled:
    """A score, or a weighted sum of scores, with what is known of its noise.

    Attributes
    ----------
    value
        The score.
    deviations
        How each resampling of the papers moves it, as `RESAMPLES` numbers.
    blocks
        How many blocks hold its papers.
    seed_variances
        For each score in it that has several seeds, the variance that they give it, and their
        degrees of freedom.
    """

    value: float
    deviations: Numbers
    blocks: int
    seed_variances: tuple[tuple[float, int], ...] = ()

    def __add__(self, other: "Resampled") -> "Resampled":
        return Resampled(
            self.value + other.value,
            self.deviations + other.deviations,
            min(self.blocks, other.blocks),
            self.seed_variances + other.seed_variances,
        )

    def __sub__(self, other: "Resampled") -> "Resampled":
        return self + other.mapped(-other.value, -1)

    def mapped(self, value: float, slope: float) -> "Resampled":
        """A smooth function of the score, which has this `value` and `slope` at the score."""
        seeds = tuple((slope**2 * spread, degrees) for spread, degrees in self.seed_variances)
        return Resampled(value, slope * self.deviations, self.blocks, seeds)

    def estimate(self) -> Estimate:
        """The score with the variance from papers and seeds together.

        The degrees of freedom are Satterthwaite's, so they are few where a few seeds dominate.
        """
        of_papers = float(self.deviations @ self.deviations) / len(self.deviations)
        parts = [(of_papers, self.blocks - 1), *self.seed_variances]
        total = sum(spread for spread, _ in parts)
        if total == 0:
            return Estimate(self.value, 0, self.blocks - 1)
        inverse = sum((spread / total) ** 2 / degrees for spread, degrees in parts)
        return Estimate(self.value, total, 1 / inverse)


def resampled_means(sums: Numbers, sizes: Numbers) -> list[Resampled | None]:
    """The mean of each run, or None for one whose values lie in fewer than two blocks.

    `sums` has the sum of the values in each block, and `sizes` their number. Both are runs x
    blocks, with at most `BLOCKS` blocks.
    """
    used = np.flatnonzero(sizes.any(axis=0))
    totals = np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    means = sums.sum(axis=1, keepdims=True) / totals
    # To first order, weights move a mean by their sum over the residuals.
    moves = ((sums - means * sizes) / totals)[:, used] @ _weights()[used]
    return [
        # The residuals are about their own mean, which takes one degree of freedom.
        Resampled(mean, moved * np.sqrt(blocks / (blocks - 1)), blocks) if blocks > 1 else None
        for mean, moved, blocks in zip(
            means[:, 0].tolist(), moves, np.count_nonzero(sizes, axis=1).tolist(), strict=True
        )
    ]


def mean_over_seeds(runs: Sequence[Resampled]) -> Resampled:
    """The mean of the scores of some `runs` that differ only in their seed."""
    values = [run.value for run in runs]
    seeds = ((variance(values) / len(runs), len(runs) - 1),) if len(runs) > 1 else ()
    deviations = np.mean([run.deviations for run in runs], axis=0)
    return Resampled(fmean(values), deviations, min(run.blocks for run in runs), seeds)


def mean_of(scores: Sequence[Resampled]) -> Resampled:
    """The mean of some `scores` that are all given, such as those of a corpus's windows."""
    total = sum(scores[1:], start=scores[0])
    return total.mapped(total.value / len(scores), 1 / len(scores))


@cache
def _weights() -> Numbers:
    """The weight of each block in each resampling, as `BLOCKS` x `RESAMPLES`."""
    # The legacy generator is the one whose stream numpy promises never to change.
    return np.random.RandomState(0).standard_exponential((BLOCKS, RESAMPLES))
