"""How far each paper is ahead of an average paper of its age."""

import numpy as np

from citebench import Floats
from citebench_citecast.field import HISTORY_YEARS, Field

# The weight of a year relative to the next.
_RECENT_MEMORY = 0.5
_LASTING_MEMORY = 0.9
# In citations. Added to both sides of a ratio, it draws a paper with few towards the average.
PRIOR = 0.5


class Standing:
    """Each paper's citations against those that its `field` gives an average paper of its age.

    Attributes
    ----------
    received, typical
        Its own and the typical citations, mostly of the last two years. Shape: (papers,).
    recent, lasting
        Its `lead` of late, and over all of the last years. Shape: (papers,).
    evidence
        How much is known of it, from 0 to 1. Shape: (papers,).
    """

    def __init__(self, field: Field) -> None:
        self.field = field
        self.received, self.typical = self.faded(_RECENT_MEMORY)
        self.recent = self.lead(_RECENT_MEMORY)
        self.lasting = self.lead(_LASTING_MEMORY)
        self.evidence = self.typical / (self.typical + 1)

    def faded(self, memory: float) -> tuple[Floats, Floats]:
        """Its own and the typical citations, each year weighing `memory` times the next."""
        weights = (memory ** np.arange(HISTORY_YEARS)).astype(np.float32)
        return weights @ self.field.counts, weights @ self.field.typical

    def lead(self, memory: float, prior: float = PRIOR) -> Floats:
        """The log of the ratio of the two, `faded` by `memory`, with `prior` added to both."""
        return log_ratio(*self.faded(memory), prior)


def log_ratio(received: Floats, typical: Floats, prior: float) -> Floats:
    """The log of `received` over `typical`, with `prior` added to both."""
    return np.log((received + prior) / (typical + prior))
