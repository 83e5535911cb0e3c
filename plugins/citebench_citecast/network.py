"""An ensemble of small networks, each of which gives a log-logistic distribution of the count through each year."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, silu, smooth_l1_loss, softplus

_CLIP = 5
_DROPOUT = 0.1


class Ensemble(nn.Module):
    """All members in one batched product. Each starts out predicting its `offsets`, and learns a correction."""

    centre: Tensor
    scale: Tensor

    def __init__(self, members: int, inputs: int, width: int, horizon: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.first = nn.Parameter(torch.randn(members, inputs, width) * 0.5 / inputs**0.5)
        self.second = nn.Parameter(torch.randn(members, width, width) / width**0.5)
        self.last = nn.Parameter(torch.zeros(members, width, 2 * (1 + horizon)))
        self.linear = nn.Parameter(torch.zeros(members, inputs, 1))
        self.biases = nn.ParameterList(
            torch.zeros(members, 1, size) for size in (width, width, 2 * (1 + horizon))
        )

    def forward(self, features: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """From features and each year's log rate to the log median and the spread: members x rows x years."""
        inputs = ((features - self.centre) / self.scale).clamp(-_CLIP, _CLIP)
        hidden = silu(inputs @ self.first + self.biases[0])
        hidden = hidden + silu(
            dropout(hidden, _DROPOUT, self.training) @ self.second + self.biases[1]
        )
        # Each of the two has a part that all years share, so that short windows teach the long ones too.
        rate, spread = (
            part[..., :1] + 0.2 * part[..., 1:]
            for part in (
                dropout(hidden, _DROPOUT, self.training) @ self.last + self.biases[2]
            ).chunk(2, -1)
        )
        median = (offsets + rate + 0.3 * inputs @ self.linear).clamp(-20, 20).exp().cumsum(-1).log()
        return median, 0.05 + softplus(spread - 1 - 0.15 * median.detach())

    def loss(self, features: Tensor, offsets: Tensor, labels: Tensor) -> Tensor:
        """Summed over the members. A label of -1 is one whose window has not ended."""
        median, spread = self(features, offsets)
        counts = labels.clamp(min=0)
        # A count is the rounded value, so its chance is that of the stretch from a half below to a half above.
        above, below = (
            ((counts + half).clamp(min=1e-3).log() - median) / spread for half in (0.5, -0.5)
        )
        width = (1 / (counts - 0.5).clamp(min=0.5)).log1p() / spread
        surprise = softplus(-above) + (counts > 0) * (softplus(below) - (-(-width).expm1()).log())
        error = smooth_l1_loss(softplus(median), counts.log1p(), reduction="none", beta=0.1) * (
            median > -0.7
        )
        return ((surprise + error) * (labels >= 0)).mean((1, 2)).sum()

    def size_of_inputs(self) -> Tensor:
        return self.first.square().sum() + self.linear.square().sum()
