"""The popularity-aware disentanglement module: three parts of a prediction, and their losses."""

from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, softplus

from citebench import Floats, Ints
from citebench.kit.graph.layers import mlp
from citebench.kit.losses import errors
from citebench_dppdcc.settings import CommonSettings

_LEAST_NORM = 1e-12


def conformity_bounds(counts: Ints, bins: int) -> Floats:
    """The inner bounds of the most equally full bins of `counts`, up to `bins`, that differ."""
    for fewer in range(bins, 1, -1):
        bounds: Floats = np.quantile(counts, np.arange(1, fewer) / fewer)
        if len(np.unique(bounds)) == len(bounds):
            return bounds
    return np.empty(0)


class Heads(nn.Module):
    """Equations 7 to 13, for the parts that the `settings` keep."""

    def __init__(self, settings: CommonSettings) -> None:
        super().__init__()
        self.settings = settings
        width, parts = settings.width, settings.parts
        self.dropout = nn.Dropout(settings.head_dropout)
        self.encoders = nn.ModuleDict(
            {part: mlp(width, width) for part in parts if settings.disentangle}
        )
        self.predictors: Any = nn.ModuleDict({part: mlp(width, 1) for part in parts})
        if "diffusion" in parts:
            self.project = nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width))
        if "conformity" in parts:
            self.classify = mlp(width, settings.bins)

    def start_at(self, level: float) -> None:
        """Share a first `level` among the parts: a sum that starts below 0 gets no gradient."""
        for predictor in self.predictors.values():
            nn.init.zeros_(predictor[-1].weight)
            nn.init.constant_(predictor[-1].bias, level / len(self.predictors))

    def forward(self, encoded: Tensor) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """From `encoded` targets to each part's representation, and its term of ln(1 + count).

        The shapes are (targets, width) and (targets,).
        """
        views = {part: self._encode(part, encoded) for part in self.predictors}
        terms = {
            part: head(self.dropout(views[part]))[:, 0] for part, head in self.predictors.items()
        }
        return views, terms

    def loss(self, encoded: Tensor, labels: Tensor, bins: Tensor) -> Tensor:
        """The whole loss, given the targets' log `labels` and their `bins` of conformity.

        `encoded` holds the targets' intact graphs, then any positive and negative views.
        """
        views, terms = self(encoded[: len(labels)])
        auxiliary = []
        if len(encoded) > len(labels):
            augmented = self._encode("diffusion", encoded[len(labels) :])
            projected = normalize(self.project(torch.cat([views["diffusion"], augmented])))
            intact, positive, negative = projected.chunk(3)
            # Equation 8 with one negative.
            margins = (intact * (negative - positive)).sum(1) / self.settings.temperature
            auxiliary.append(softplus(margins).mean())
        if "conformity" in views:
            auxiliary.append(cross_entropy(self.classify(views["conformity"]), bins))
        if self.settings.orthogonal and len(views) > 1:
            overlaps = [
                (a * b).square().sum(1) / (a.norm(dim=1) * b.norm(dim=1)).clamp(min=_LEAST_NORM)
                for a, b in combinations(views.values(), 2)
            ]
            auxiliary.append(torch.stack(overlaps).mean())
        prediction = torch.stack(list(terms.values())).sum(0).clamp(min=0)
        error = errors(self.settings.loss, prediction, labels).mean()
        return error + self.settings.beta * sum(auxiliary)

    def _encode(self, part: str, encoded: Tensor) -> Tensor:
        view: Tensor = self.encoders[part](self.dropout(encoded)) if self.encoders else encoded
        return view
