"""Corpora whose papers or citations come unevenly, so that no trend line describes their level.

Every series here has one value for each year, newest first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citebench import Floats, Ints

# Two years differ by a jump if one has over this many times as much as the other.
_JUMP = 2.0
# In citations or papers. Added to both years, so that chance makes no jump among small counts.
_NOISE = 5.0
_LONGEST_PERIOD = 5
# The median of three ignores one odd year, and follows a change that has lasted for two.
_CYCLES = 3
# One missing or crowded year makes two jumps, to it and from it.
_JUMPS_OF_ONE_YEAR = 2
_FEWEST_SLOPES = 3


@dataclass(frozen=True)
class Volume:
    """The citations of the last years to papers of earlier years.

    Attributes
    ----------
    received
        How many each year brought. Shape: (years,).
    exposure
        How many it would have brought at level 1, going by those papers' ages. Shape: (years,).
    """

    received: Floats
    exposure: Floats

    @property
    def levels(self) -> Floats:
        """Each year's citations for each unit of exposure."""
        return self.received / self.exposure

    @property
    def overall_level(self) -> float:
        """The level of all years together."""
        return float(self.received.sum() / self.exposure.sum())

    def jumps(self, lag: int = 1) -> NDArray[np.bool_]:
        """For each pair of years that lie `lag` apart, whether there is a jump between them.

        The count and the level must both jump. Either alone does so in any young corpus, as
        its stock of papers grows.
        """
        exposure = np.minimum(self.exposure[:-lag], self.exposure[lag:])
        in_count = _ratio(self.received[:-lag], self.received[lag:])
        in_level = _ratio(self.levels[:-lag] * exposure, self.levels[lag:] * exposure)
        rises = np.minimum(in_count, in_level) > _JUMP
        falls = np.maximum(in_count, in_level) < 1 / _JUMP
        return rises | falls

    def period(self) -> int:
        """After how many years the ups and downs repeat, or 1 if they do not."""
        jumps = self.jumps()
        if jumps.sum() <= _JUMPS_OF_ONE_YEAR or not self._keeps_crossing(self.overall_level):
            return 1
        lags = range(2, min(_LONGEST_PERIOD, len(self.received) // 2) + 1)
        best = min(lags, key=lambda lag: self.jumps(lag).mean())
        return best if self.jumps(best).mean() < jumps.mean() / 2 else 1

    def slope(self) -> float:
        """The median yearly change of the log level, over all pairs of years that are alike."""
        period, levels = self.period(), self.levels
        slopes: list[float] = []
        for lag in range(period, len(levels), period):
            enough = np.minimum(self.received[:-lag], self.received[lag:]) > _NOISE
            later = np.flatnonzero(enough & ~self.jumps(lag))
            slopes.extend(np.log(levels[later] / levels[later + lag]) / lag)
        return float(np.median(slopes)) if len(slopes) >= _FEWEST_SLOPES else 0.0

    def usual_levels(self, horizon: int, slope: float) -> Floats:
        """For each of the next `horizon` years, the level of the latest years that are like it.

        Those are first carried forward to today along the `slope`. Shape: (horizon,).
        """
        period = self.period()
        levels = self.levels * np.exp(slope * np.arange(len(self.levels)))
        if period == 1 and self._keeps_crossing(self.overall_level / _JUMP):
            # Thin and full years take turns in no order, so each coming year gets its share.
            return np.full(horizon, np.average(levels, weights=self.exposure))
        alike = (levels[-ahead % period :: period] for ahead in range(1, horizon + 1))
        return np.array([_mean_of_usual(years[:_CYCLES]) for years in alike])

    def _keeps_crossing(self, level: float) -> bool:
        """Whether the years pass this level more often than one odd year, or a step, explains."""
        return bool(np.diff(self.levels < level).sum() > _JUMPS_OF_ONE_YEAR)


def has_thin_year(papers: Ints) -> bool:
    """Whether the number of `papers` fell by a jump from some year to the next."""
    return bool((_ratio(papers[:-1], papers[1:]) < 1 / _JUMP).any())


def _mean_of_usual(levels: Floats) -> float:
    """The mean of the levels that are less than a jump from their median."""
    median = np.median(levels)
    return float(levels[(levels <= median * _JUMP) & (levels >= median / _JUMP)].mean())


def _ratio(later: Floats | Ints, earlier: Floats | Ints) -> Floats:
    return (later + _NOISE) / (earlier + _NOISE)
