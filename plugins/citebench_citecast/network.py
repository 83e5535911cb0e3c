"""An ensemble of small networks that each give a distribution of the count through each year."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, silu, smooth_l1_loss, softplus

# The label of a window that has not ended.
CENSORED = -1

# In standard deviations.
_LARGEST_INPUT = 5
_DROPOUT = 0.1
_INITIAL_GAIN = 0.5
# These slow the learning of what is special to one year, and of the path past the hidden layers.
_YEARLY_GAIN = 0.2
_LINEAR_GAIN = 0.3
_LARGEST_LOG_RATE = 20
_LEAST_SPREAD = 0.05
# Before training the spread is small, and smaller for a higher median.
_SPREAD_SHIFT = 1
_SPREAD_FALL = 0.15

# A count stands for the values from a half below it to a half above.
_HALF = 0.5
_ALMOST_ZERO = 1e-3
# The absolute error is quadratic below this.
_SMOOTHING = 0.1
# A median below about half a citation is rounded to 0, so its absolute error no longer changes.
_LOG_OF_HALF = -0.7


class Ensemble(nn.Module):
    """All members in one batched product. Each learns a correction to the offsets that it is given.

    A member's distribution is log-logistic: the log of the count is logistic, with a median and a
    spread.

    Parameters
    ----------
    members
        How many networks there are.
    inputs, width, horizon
        The numbers of features, of hidden units, and of years ahead.

    Attributes
    ----------
    centre, scale
        They standardise the features. Shape: (inputs,).
    """

    centre: Tensor
    scale: Tensor
    by_year: Tensor

    def __init__(self, members: int, inputs: int, width: int, horizon: int) -> None:
        super().__init__()
        # The rate and the spread each have a part that all years share, and one for each year.
        outputs = 2 * (1 + horizon)
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.register_buffer("by_year", _by_year(horizon), persistent=False)
        self.first = nn.Parameter(
            torch.randn(members, inputs, width) * _INITIAL_GAIN / max(inputs, 1) ** 0.5
        )
        self.second = nn.Parameter(torch.randn(members, width, width) / width**0.5)
        self.last = nn.Parameter(torch.zeros(members, width, outputs))
        self.linear = nn.Parameter(torch.zeros(members, inputs, 1))
        self.biases = nn.ParameterList(
            torch.zeros(members, 1, size) for size in (width, width, outputs)
        )

    def standardise(self, features: Tensor) -> Tensor:
        """The inputs for some `features`, in their shape (rows, inputs)."""
        return (features - self.centre).div_(self.scale).clamp_(-_LARGEST_INPUT, _LARGEST_INPUT)

    def forward(self, inputs: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """The log median and the spread of the count through each year: (members, rows, years).

        `inputs` come from `standardise`. `offsets` is a first guess of each year's log rate, in the
        shape (rows, years). With a leading axis, each member gets rows of its own.
        """
        inputs = inputs.expand(len(self.first), -1, -1)
        hidden = silu(torch.baddbmm(self.biases[0], inputs, self.first))
        hidden = hidden + silu(torch.baddbmm(self.biases[1], self._dropout(hidden), self.second))
        # The maps to years are applied to the weights, which are far fewer than the outputs.
        last, bias = self.last @ self.by_year, self.biases[2] @ self.by_year
        correction, raw_spread = torch.baddbmm(bias, self._dropout(hidden), last).chunk(2, -1)
        # A product that gives one row is much faster than one that gives one column.
        linear = (_LINEAR_GAIN * self.linear.mT @ inputs.mT).mT

        log_rates = offsets + correction + linear
        rates = log_rates.clamp(-_LARGEST_LOG_RATE, _LARGEST_LOG_RATE).exp()
        log_median = rates.cumsum(-1).log()
        return log_median, spread_of(raw_spread, _SPREAD_FALL * log_median.detach())

    def loss(self, inputs: Tensor, offsets: Tensor, labels: Tensor) -> Tensor:
        """The negative log likelihood plus the absolute log error, summed over the members.

        `inputs` and `offsets` are as for `forward`. `labels` has the shape of `offsets`, and is
        `CENSORED` where a window has not ended.
        """
        log_median, spread = self(inputs, offsets)
        counts = labels.clamp(min=0)
        surprise = negative_log_likelihood(counts, log_median, spread)
        predicted = softplus(log_median)  # ln(1 + median)
        error = smooth_l1_loss(predicted, counts.log1p(), reduction="none", beta=_SMOOTHING)
        error = error * (log_median > _LOG_OF_HALF)
        return ((surprise + error) * (labels != CENSORED)).mean((1, 2)).sum()

    def input_penalty(self) -> Tensor:
        """The sum of the squares of the weights on the features."""
        return self.first.square().sum() + self.linear.square().sum()

    def _dropout(self, hidden: Tensor) -> Tensor:
        return dropout(hidden, _DROPOUT, self.training)


def _by_year(horizon: int) -> Tensor:
    """Maps the outputs to a rate and a spread for each year. Shape: (outputs, 2 x `horizon`).

    The first output of each is shared by all years, so that short windows teach the long ones too.
    """
    shared_and_own = torch.cat([torch.ones(1, horizon), _YEARLY_GAIN * torch.eye(horizon)])
    return torch.block_diag(shared_and_own, shared_and_own)


def spread_of(output: Tensor, fall: Tensor | float = 0) -> Tensor:
    """The positive spread that a layer's `output` stands for, once it is lowered by a `fall`."""
    return _LEAST_SPREAD + softplus(output - _SPREAD_SHIFT - fall)


def negative_log_likelihood(counts: Tensor, log_median: Tensor, spread: Tensor) -> Tensor:
    """That of whole `counts` under the distributions with this `log_median` and `spread`.

    It is -ln(sigmoid(upper) - sigmoid(lower)), in a form that stays finite far out in the tails.
    """
    upper = ((counts + _HALF).log() - log_median) / spread
    lower = ((counts - _HALF).clamp(min=_ALMOST_ZERO).log() - log_median) / spread
    width = (1 / (counts - _HALF).clamp(min=_HALF)).log1p() / spread
    log_share = (-(-width).expm1()).log()
    # A count of 0 has no lower end.
    return softplus(-upper) + (counts > 0) * (softplus(lower) - log_share)
