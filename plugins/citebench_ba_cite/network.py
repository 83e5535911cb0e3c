"""The two stages of BA-Cite, and its losses."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cosine_similarity,
    cross_entropy,
    dropout,
)

from citebench.kit.devices import autocast
from citebench.kit.graph.hgt import BlockHGT
from citebench.kit.graph.layers import States
from citebench.kit.graph.timeline import PAPER, Relation
from citebench_ba_cite.graph import FEATURES, KINDS, RELATIONS, WITHOUT_VENUES, Neighbourhood
from citebench_ba_cite.settings import BaCiteSettings

CONTROLLABLE = {"reproducibility": FEATURES.index("R"), "quality": FEATURES.index("Q")}
HIGH_TIER = 0.8
_LOW = 0.5


@dataclass(frozen=True)
class Batch:
    """Some papers' surroundings with and without venues, and their venue scores."""

    whole: Neighbourhood
    without_venues: Neighbourhood | None
    venue_scores: Tensor


@dataclass(frozen=True)
class Outputs:
    """`logs` is the predicted ln(1 + count); `effects` its change when each controllable mark is raised to 1."""

    logs: Tensor
    effects: Tensor
    exposure: Tensor
    state: Tensor
    features: Tensor


class ReverseGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return -grad


class Head(nn.Module):
    """Dropout, Linear, ReLU, Dropout, Linear. Versions of one input along leading axes share their dropout masks."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rate: float) -> None:
        super().__init__()
        self.hidden, self.out, self.rate = (
            nn.Linear(inputs, hidden),
            nn.Linear(hidden, outputs),
            rate,
        )

    def forward(self, x: Tensor) -> Tensor:
        with autocast(x.device, "float32"):  # a what-if effect is smaller than bfloat16's rounding
            return self.out(self._dropped(self.hidden(self._dropped(x)).relu()))

    def _dropped(self, x: Tensor) -> Tensor:
        return x * dropout(x.new_ones(x.shape[-2:]), self.rate, self.training)


class Stage(nn.Module):
    """Two HGT layers, with nothing between them."""

    def __init__(self, relations: tuple[Relation, ...], settings: BaCiteSettings) -> None:
        super().__init__()
        to_papers = tuple(relation for relation in relations if relation[1] == PAPER)
        self.layers = nn.ModuleList(
            BlockHGT(each, settings.width, settings.heads) for each in (relations, to_papers)
        )

    def forward(self, nodes: States, neighbourhood: Neighbourhood) -> Tensor:
        for layer, block in zip(self.layers, neighbourhood.blocks, strict=True):
            nodes = layer(block, nodes)
        return nodes[PAPER]


class Network(nn.Module):
    """Stage A sees the venue and gives one number, the exposure. Stage B predicts from that and all but the venue."""

    group_weights: Tensor

    def __init__(self, settings: BaCiteSettings) -> None:
        super().__init__()
        self.settings, width, rate = settings, settings.width, settings.dropout
        self.inputs = nn.ModuleDict(
            {kind: nn.Linear(len(FEATURES) if kind == PAPER else 1, width) for kind in KINDS}
        )
        self.stage_a = Stage(RELATIONS, settings)
        self.stage_b = Stage(WITHOUT_VENUES, settings) if settings.two_stage else None
        joined = width + len(FEATURES) + 1
        self.expose, self.predict, self.adversary = (Head(joined, 64, 1, rate) for _ in range(3))
        self.quartile = Head(1, 32, 4, rate)
        self.register_buffer("group_weights", torch.full((2,), 0.5))

    def forward(self, batch: Batch) -> Outputs:
        device = self.group_weights.device
        venue = batch.venue_scores.to(device)[:, None]
        features = torch.from_numpy(batch.whole.inputs[PAPER][: len(venue)]).to(device)
        # The graph does not depend on an intervention, so only the heads see the three versions of the marks.
        versions = features.repeat(1 + len(CONTROLLABLE), 1, 1)
        for version, column in enumerate(CONTROLLABLE.values(), 1):
            versions[version, :, column] = 1

        def joined(encoded: Tensor, last: Tensor) -> Tensor:
            return torch.cat(
                [
                    encoded.expand(len(versions), -1, -1),
                    versions,
                    last.expand(len(versions), -1, -1),
                ],
                dim=2,
            )

        state = joined(self._encode(self.stage_a, batch.whole), venue)
        exposure = self.expose(state)
        if self.stage_b and batch.without_venues:
            state = joined(self._encode(self.stage_b, batch.without_venues), exposure)
        logs = self.predict(state)[..., 0]
        return Outputs(logs[0], (logs[1:] - logs[0]).T, exposure[0], state[0], features)

    def loss(self, batch: Batch, counts: Tensor, quartiles: Tensor) -> Tensor:
        settings, outputs = self.settings, self(batch)
        high = (batch.venue_scores.to(counts.device) >= HIGH_TIER - 1e-6).float()
        errors = (outputs.logs - counts.log1p()).square()
        loss = self.group_loss(errors, high) if settings.group_dro else errors.mean()
        if settings.what_if:
            is_low = outputs.features[:, list(CONTROLLABLE.values())] < _LOW
            loss = (
                loss
                + 0.01
                * (is_low * (-outputs.effects).relu() + 0.1 * outputs.effects.square())
                .mean(0)
                .sum()
            )
        if settings.calibration and settings.two_stage:
            exposure = outputs.exposure[:, 0]
            correlation = cosine_similarity(
                exposure - exposure.mean(), counts - counts.mean(), dim=0, eps=1e-4
            )
            loss = (
                loss
                + 0.005 * cross_entropy(self.quartile(outputs.exposure), quartiles)
                - 0.1 * correlation
            )
        if settings.adversary:
            guesses = self.adversary(ReverseGradient.apply(outputs.state))[:, 0]
            loss = loss + 0.05 * binary_cross_entropy_with_logits(guesses, high)
        total: Tensor = loss
        return total

    def group_loss(self, errors: Tensor, high: Tensor) -> Tensor:
        """GroupDRO over the two venue tiers. Each call then shifts weight to the tier with the larger error."""
        members = torch.stack([1 - high, high])
        risks = (members * errors).sum(1) / members.sum(1).clamp(min=1)
        loss = (self.group_weights * risks).sum()
        with torch.no_grad():
            weights = self.group_weights * torch.exp(
                0.1 * (risks - risks.mean()) / (risks.std(correction=0) + 1e-8)
            )
            weights = (weights / weights.sum()).clamp(0.1, 0.9)
            self.group_weights = weights / weights.sum()
        return loss

    def _encode(self, stage: Stage, neighbourhood: Neighbourhood) -> Tensor:
        device = self.group_weights.device
        nodes = {
            kind: self.inputs[kind](torch.from_numpy(x).to(device))
            for kind, x in neighbourhood.inputs.items()
        }
        encoded: Tensor = stage(nodes, neighbourhood)
        return encoded.float()
