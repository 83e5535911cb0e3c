"""The prior's network, and the few numbers by which one corpus differs from another."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from citebench_citecast.network import CENSORED, negative_log_likelihood, spread_of
from citebench_citecast.prior.history import YEARS_AHEAD, Cases

# The ways in which a corpus may differ, each with a first guess of by how much. All but the last
# move the log of a year's citations, in the order of `_directions`.
TRAITS = {
    "level": 0.15,
    "growth": 0.08,
    "ageing": 0.4,
    "first year": 0.4,
    "second year": 0.15,
    "lead": 0.1,
    "season": 0.3,
    "spread": 0.15,
}
_WIDTH = 24
# Beyond the years that it learned, citations fall by this factor a year.
_LATE_FADING = 0.95


@dataclass(frozen=True)
class Outlook:
    """What the network expects of some cases in an average corpus.

    Attributes
    ----------
    log_rates, spread
        The log of each year's citations, and the spread of their sum so far. Shape: (cases, years).
    directions
        How each trait but the last moves `log_rates`. Shape: (cases, years, traits - 1).
    """

    log_rates: Tensor
    spread: Tensor
    directions: Tensor

    def given(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        """The log median and the spread of the count through each year, given a corpus's `traits`.

        They have the shape (traits,), or (cases, traits) where each case has its own.
        """
        shift = (self.directions * traits[..., None, :-1]).sum(-1)
        return (self.log_rates + shift).logcumsumexp(-1), self.spread * traits[..., -1:].exp()

    def surprise(self, traits: Tensor, labels: Tensor) -> Tensor:
        """For each case, the mean negative log likelihood of those `labels` that have ended."""
        ended = labels != CENSORED
        each_year = negative_log_likelihood(labels.clamp(min=0), *self.given(traits))
        return (each_year * ended).sum(-1) / ended.sum(-1)


class PriorNetwork(nn.Module):
    """Corrects a paper's recent rate for each coming year, from so many `inputs`."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.SiLU(),
            nn.Linear(_WIDTH, 2 * YEARS_AHEAD),
        )

    def forward(self, cases: Cases, years: int = YEARS_AHEAD) -> Outlook:
        """The outlook of some `cases` over so many `years`."""
        correction, raw_spread = self.layers(torch.from_numpy(cases.inputs)).chunk(2, -1)
        ahead = torch.arange(years)
        learned = ahead.clamp(max=YEARS_AHEAD - 1)
        fading = (ahead - learned) * np.log(_LATE_FADING)
        log_rate = torch.from_numpy(cases.log_rate).float()[:, None]
        spread = spread_of(raw_spread[:, learned])
        return Outlook(
            log_rate + correction[:, learned] + fading, spread, _directions(cases, years)
        )


def _directions(cases: Cases, years: int) -> Tensor:
    """Growth and ageing stop at the last year learned, since nothing shows that they go on."""
    ahead = np.arange(1, years + 1).clip(max=YEARS_AHEAD)
    age = cases.age[:, None]
    directions = [
        np.ones(1),
        ahead,
        np.log1p(age + ahead) - np.log1p(age),
        age == 0,
        age == 1,
        np.logaddexp(0, cases.log_rate[:, None]) - 1,
        cases.season[:, None] * (age == 0),
    ]
    return torch.from_numpy(np.stack(np.broadcast_arrays(*directions), -1, dtype=np.float32))
