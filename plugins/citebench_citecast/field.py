"""The field as a whole: how citations fade with age, and how their level moves over the years."""

import numpy as np

from citebench import Corpus, Floats, Ints
from citebench_citecast.uneven import Volume, has_thin_year

HISTORY_YEARS = 8
# A rhythm must show twice, so it takes a longer look back.
_RHYTHM_YEARS = 12

_FITTING_ROUNDS = 20
# In the ageing curve, the weight of a year relative to the next.
_CURVE_MEMORY = 0.7
# Where an age has few citations, the curve is taken to fall by this factor from the age before.
_YEARLY_FADING = 0.85
# What is assumed of the curve at ages 0 and 1.
_FIRST_GUESSES = (0.3, 1.0)
_SMALLEST_GUESS = 1e-4
# In citations: what a guess weighs for an age, and what the overall level is smoothed with.
_GUESS_WEIGHT = 10.0
_OVERALL_PRIOR = 0.1

# In the trend, the weight of a year relative to the next.
_TREND_MEMORY = 0.85
# A year with this many citations has half the weight of one with very many.
_HALF_WEIGHT_CITATIONS = 200
_FASTEST_GROWTH = 0.2
# Each coming year grows by this share of the growth of the year before.
_DAMPING = 0.85
# In citations: what a whole year is expected to bring at the least.
TRACE = 0.1


class Field:
    """A model of a `corpus` in which each age and each calendar year has a factor.

    An average paper of some age received `curve[age] * levels[back]` citations, `back` years before
    the cut.

    Attributes
    ----------
    age
        Each paper's age at the cut. Shape: (papers,).
    curve, levels
        The factors of the ages, and those of the last years, newest first.
    counts, typical
        For each of the last years, newest first: each paper's citations, and those of an average
        paper of its age. Both are 0 before its birth, and in years that are not counted.
        Shape: (HISTORY_YEARS, papers).
    is_measured
        Whether any paper was cited after its own year. Until then the level is only a guess.
    citations_jump
        Whether the citations jumped from one of the last years to the next.
    is_uneven
        Whether they did, or the papers fell away. After a thin year of papers, the factors of ages
        and years are hard to tell apart.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.age = corpus.last_full_year - corpus.years
        years = _counted_years(corpus, HISTORY_YEARS)
        self.counts = last_years_counts(corpus, HISTORY_YEARS)

        received, papers = _by_year_and_age(self.age, self.counts[:years])
        if not received[0, 0]:
            # In cold start the newest papers' citations are hidden, not absent.
            papers[0, 0] = 0
        self.curve, self.levels = _fit_factors(received, papers)

        self.typical = np.zeros_like(self.counts)
        for back in range(years):
            age_then = (self.age - back).clip(0)
            counted = (self.age >= back) & (papers[back, age_then] > 0)
            self.typical[back] = self.levels[back] * self.curve[age_then] * counted

        self._received = received[:, 1:].sum(axis=1)
        self.is_measured = bool(self._received.any())
        # The newest papers are left out: they do not bear on the level, and may be few as yet.
        cohorts = np.bincount(self.age)[1 : HISTORY_YEARS + 1]
        self.citations_jump = bool(self._volume(received, papers).jumps().any())
        self.is_uneven = self.is_measured and (self.citations_jump or has_thin_year(cohorts))

    def at_todays_level(self, rows: Ints, horizon: int) -> Floats:
        """An average paper's citations in each coming year, if the level stayed as it is.

        The papers have the ages of the `rows`. Shape: (rows, `horizon`).
        """
        beyond = self.curve[-1] * _YEARLY_FADING ** np.arange(1, horizon)
        coming_ages = self.age[rows, None] + np.arange(1, horizon + 1)
        return self.levels[0] * np.r_[self.curve, beyond][coming_ages]

    def growth(self, horizon: int, *, trend: bool = True) -> Floats:
        """The factor on today's level in each coming year. Shape: (`horizon`,).

        With `trend`, the level goes on rising or falling as it has, by less each year.
        """
        if self.is_uneven:
            volume = self._long_volume()
            slope = _bounded(volume.slope()) if trend else 0.0
            usual = volume.usual_levels(horizon, slope)
            # The log of a rate is taken, so even an empty year keeps a trace of a citation.
            usual = usual.clip(TRACE / volume.exposure[0])
            return usual / self.levels[0] * np.exp(_damped(slope, horizon))
        back = np.flatnonzero(self._received)
        if not trend or len(back) <= 1:
            return np.ones(horizon)
        # A year with few citations says little, however recent.
        received = self._received[back]
        weights = np.sqrt(_TREND_MEMORY**back * received / (received + _HALF_WEIGHT_CITATIONS))
        slope, today = np.polyfit(-back, np.log(self.levels[back] / self.levels[0]), 1, w=weights)
        return np.exp(today + _damped(_bounded(slope), horizon))

    def _volume(self, received: Floats, papers: Floats) -> Volume:
        exposure = papers[:, 1:] @ self.curve[1:]
        has_papers = exposure > 0
        return Volume(received[has_papers, 1:].sum(axis=1), exposure[has_papers])

    def _long_volume(self) -> Volume:
        corpus = self.corpus
        last = corpus.last_full_year
        years = range(last, last - _counted_years(corpus, _RHYTHM_YEARS), -1)
        counts = np.array([corpus.citation_counts(year, year) for year in years], np.float32)
        return self._volume(*_by_year_and_age(self.age, counts))


def last_years_counts(corpus: Corpus, years: int) -> Floats:
    """Each paper's citations in so many last `years` of a `corpus`, newest first.

    They are 0 in years that are not counted. Shape: (years, papers).
    """
    counts = np.zeros((years, len(corpus)), np.float32)
    for back in range(_counted_years(corpus, years)):
        year = corpus.last_full_year - back
        counts[back] = corpus.citation_counts(year, year)
    return counts


def _counted_years(corpus: Corpus, most: int) -> int:
    return int(np.clip(corpus.last_full_year - corpus.first_counted_year + 1, 1, most))


def _by_year_and_age(age: Ints, counts: Floats) -> tuple[Floats, Floats]:
    """The citations received, and the papers, by years back and by the age at that time."""
    ages = int(age.max()) + 1
    received, papers = np.zeros((2, len(counts), ages + 1))
    for back, of_year in enumerate(counts):
        received[back, : ages - back] = np.bincount(age, of_year, ages)[back:]
        papers[back, : ages - back] = np.bincount(age, minlength=ages)[back:]
    return received, papers


def _fit_factors(received: Floats, papers: Floats) -> tuple[Floats, Floats]:
    """The curve and the levels of a Poisson model, by alternating updates."""
    years, ages = received.shape
    recency = _CURVE_MEMORY ** np.arange(years)
    curve = np.ones(ages)
    levels = np.ones(years)
    for _ in range(_FITTING_ROUNDS):
        overall = (received.sum() + _OVERALL_PRIOR) / ((papers @ curve).sum() + _OVERALL_PRIOR)
        # A paper's first year is a part of a year, and says little about the level. One imagined
        # citation at the overall level keeps each level above 0.
        levels = (received[:, 1:].sum(axis=1) + 1) / (papers[:, 1:] @ curve[1:] + 1 / overall)
        seen = recency @ received
        exposure = (recency * levels) @ papers
        for age in range(ages):
            is_young = age < len(_FIRST_GUESSES)
            guess = _FIRST_GUESSES[age] if is_young else curve[age - 1] * _YEARLY_FADING
            imagined_exposure = _GUESS_WEIGHT / max(guess, _SMALLEST_GUESS)
            curve[age] = (seen[age] + _GUESS_WEIGHT) / (exposure[age] + imagined_exposure)
    return curve, levels


def _bounded(slope: float) -> float:
    return float(np.clip(slope, -_FASTEST_GROWTH, _FASTEST_GROWTH))


def _damped(slope: float, horizon: int) -> Floats:
    """The change of the log level through each coming year."""
    return slope * np.cumsum(_DAMPING ** np.arange(1, horizon + 1))
