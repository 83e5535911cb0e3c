"""The field as a whole: how citations fade with age, and how their level drifts from year to year."""

import numpy as np

from citebench import Corpus, Floats, Ints

HISTORY = 8
_ROUNDS = 20
_YEARLY_FADING = _MEMORY = _DAMPING = 0.85
_FASTEST_GROWTH = 0.2
# In citations: how much an age's own count must weigh before it outweighs the age before it.
_PRIOR = 10.0


class Field:
    """An average paper of age `a` receives `curve[a] * levels[back]` citations, `back` years before the cut.

    Attributes
    ----------
    counts, typical
        For each of the last years, newest first: each paper's citations, and those of an average paper of its age.
        Both are 0 before its birth, and in years that are not counted.
    """

    def __init__(self, corpus: Corpus) -> None:
        year = corpus.last_full_year
        self.age = age = year - corpus.years
        span = int(np.clip(year - corpus.first_counted_year + 1, 1, HISTORY))
        self.counts = np.zeros((HISTORY, len(corpus)), np.float32)
        for back in range(span):
            self.counts[back] = corpus.citation_counts(year - back, year - back)
        ages = int(age.max()) + 1
        # By years back and by the age at that time.
        received, papers = np.zeros((2, span, ages + 1))
        for back in range(span):
            received[back, : ages - back] = np.bincount(age, self.counts[back], ages)[back:]
            papers[back, : ages - back] = np.bincount(age, minlength=ages)[back:]
        # In cold start the newest papers' citations are hidden, not absent.
        papers[0, 0] *= received[0, 0] > 0
        self.curve, self.levels = _age_and_year(received, papers)
        self.typical = np.zeros_like(self.counts)
        for back in range(span):
            then = age - back
            self.typical[back] = (
                self.levels[back]
                * self.curve[then.clip(0)]
                * (then >= 0)
                * (papers[back, then.clip(0)] > 0)
            )
        self._weights = received[:, 1:].sum(axis=1)

    def ahead(self, rows: Ints, horizon: int) -> Floats:
        """Rows x years: an average paper's citations in each coming year, at today's level."""
        curve = np.r_[self.curve, self.curve[-1] * _YEARLY_FADING ** np.arange(1, horizon)]
        return self.levels[0] * curve[self.age[rows, None] + np.arange(1, horizon + 1)]

    def growth(self, horizon: int) -> Floats:
        """The factor on today's level in each coming year: a damped trend of the last years."""
        known = self._weights > 0
        if known.sum() < 2:
            return np.ones(horizon)
        back = np.arange(len(self.levels))[known]
        # A year with few citations says little, however recent.
        weights = np.sqrt(_MEMORY**back * self._weights[known] / (self._weights[known] + 200))
        slope, level = np.polyfit(-back, np.log(self.levels[known] / self.levels[0]), 1, w=weights)
        return np.exp(
            level
            + np.clip(slope, -_FASTEST_GROWTH, _FASTEST_GROWTH)
            * np.cumsum(_DAMPING ** np.arange(1, horizon + 1))
        )


def _age_and_year(received: Floats, papers: Floats) -> tuple[Floats, Floats]:
    """A Poisson model with a factor for each age and each year, by alternating updates."""
    recency = 0.7 ** np.arange(len(received))
    curve, levels = np.ones(received.shape[1]), np.ones(len(received))
    for _ in range(_ROUNDS):
        # A paper's first year is a part of a year, and says little about the level.
        overall = (received.sum() + 0.1) / ((papers @ curve).sum() + 0.1)
        levels = (received[:, 1:].sum(axis=1) + 1) / (papers[:, 1:] @ curve[1:] + 1 / overall)
        seen, exposure = recency @ received, (recency * levels) @ papers
        for age in range(len(curve)):
            guess = curve[age - 1] * _YEARLY_FADING if age > 1 else 0.3 if age == 0 else 1.0
            curve[age] = (seen[age] + _PRIOR) / (exposure[age] + _PRIOR / max(guess, 1e-4))
    return curve, levels


class Standing:
    """Each paper's citations against those of an average paper of its age, on the log scale."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.received, self.typical = self.faded(0.5)
        self.recent, self.lasting = self.ratio(0.5), self.ratio(0.9)
        # How much is known of a paper, from 0 to 1.
        self.evidence = self.typical / (self.typical + 1)

    def faded(self, rate: float) -> tuple[Floats, Floats]:
        """Its own and the typical citations, each year weighing `rate` times the next."""
        weights = (rate ** np.arange(HISTORY)).astype(np.float32)
        return weights @ self.field.counts, weights @ self.field.typical

    def ratio(self, rate: float, prior: float = 0.5) -> Floats:
        received, typical = self.faded(rate)
        return np.log((received + prior) / (typical + prior))
