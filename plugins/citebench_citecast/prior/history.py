"""The prior's inputs: each paper's yearly counts, as they stood at the cut or some years before."""

from dataclasses import dataclass

import numpy as np

from citebench import Corpus, Floats, Ints
from citebench_citecast.field import last_years_counts
from citebench_citecast.network import CENSORED
from citebench_citecast.season import MID_YEAR, seasons

# How many years the prior reads, how many it forecasts, and how many past cuts it learns from.
YEARS_READ = 6
YEARS_AHEAD = 5
_CUTS = 12
_FLAGGED_AGES = (0, 1, 2, 3)
_OLDEST = 20
# The weight of a year relative to the next, in a paper's recent rate.
_MEMORY = 0.5
# A paper's own year brings about this share of a whole year's citations.
_FIRST_YEAR = 0.3
# In citations. They keep the logs of a rate and of a count finite.
_LEAST_RATE = 0.25
_LEAST_COUNT = 0.5


@dataclass(frozen=True)
class Cases:
    """Papers as they stood in some year.

    Attributes
    ----------
    inputs
        What the prior's network reads. Shape: (cases, inputs).
    log_rate
        The log of the recent citations a year, which the network corrects. Shape: (cases,).
    age, season
        The age in years, and how much later than mid-year it appeared. Shape: (cases,).
    """

    inputs: Floats
    log_rate: Floats
    age: Ints
    season: Floats


@dataclass(frozen=True)
class Past:
    """Some `cases` of earlier cuts, with what became of them.

    Attributes
    ----------
    labels
        The citations through each later year, or `CENSORED`. Shape: (cases, YEARS_AHEAD).
    back
        How many years before the corpus's last one each was cut. Shape: (cases,).
    share
        The share of all such cases that these are.
    """

    cases: Cases
    labels: Ints
    back: Ints
    share: float


class History:
    """The last years of a `corpus`.

    Attributes
    ----------
    is_outside
        Whether the counts come from outside the corpus.
    """

    def __init__(self, corpus: Corpus) -> None:
        last = corpus.last_full_year
        self.is_outside = corpus.counts is not None
        self._age = last - corpus.years
        self._counted_years = last - corpus.first_counted_year + 1
        self._counts = last_years_counts(corpus, _CUTS + YEARS_READ)
        times = seasons(corpus)
        self._season = np.zeros(len(corpus)) if times is None else times - MID_YEAR

    def today(self, rows: Ints) -> Cases:
        """The papers in these `rows`, as they stand at the cut."""
        return self._cases(rows, np.zeros_like(rows), self._counted_years)

    def past(self, most: int, rng: np.random.Generator | None = None) -> Past:
        """At `most` so many cases, spread evenly over the papers and the last cuts.

        An `rng` hides the older years of some cases, as a source with a short history does.
        """
        backs = np.arange(1, min(_CUTS + 1, self._counted_years))
        # Papers are in the order of their years, so those of a cut are the first rows.
        sizes = np.array([(self._age >= back).sum() for back in backs], np.int64)
        total = int(sizes.sum())
        chosen = np.linspace(0, total - 1, min(total, most)).astype(np.int64)
        cut = np.searchsorted(sizes.cumsum(), chosen, side="right")
        rows, back = chosen - (sizes.cumsum() - sizes)[cut], backs[cut]

        known = self._counted_years - back
        if rng is not None:
            known = np.minimum(known, rng.integers(1, 4 * YEARS_READ, len(rows)))
        later = back[:, None] - np.arange(1, YEARS_AHEAD + 1)
        counts = self._counts[later.clip(0), rows[:, None]].astype(np.int64)
        labels = np.where(later >= 0, counts.cumsum(axis=1), CENSORED)
        return Past(self._cases(rows, back, known), labels, back, len(rows) / max(total, 1))

    def _cases(self, rows: Ints, back: Ints, known_years: Ints | int) -> Cases:
        age, season = self._age[rows] - back, self._season[rows]
        earlier = np.arange(YEARS_READ)
        is_known = earlier < np.minimum(age + 1, known_years)[:, None]
        counts = self._counts[back[:, None] + earlier, rows[:, None]] * is_known

        fading = _MEMORY**earlier
        exposure = is_known * np.where(earlier == age[:, None], _FIRST_YEAR, 1)
        rate = (counts @ fading + _LEAST_RATE) / (exposure @ fading)
        against_rate = np.log((counts + _LEAST_COUNT) / (rate[:, None] + _LEAST_COUNT))
        columns = [
            np.log1p(age.clip(max=_OLDEST)),
            *(age == young for young in _FLAGGED_AGES),
            season * (age == 0),
            season * (age == 1),
            np.log(rate),
            np.log(is_known.sum(axis=1)),
            against_rate * is_known,
        ]
        return Cases(np.column_stack(columns).astype(np.float32), np.log(rate), age, season)
