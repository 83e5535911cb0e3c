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

from citebench.kit import losses
from citebench.kit.devices import autocast
from citebench.kit.graph.hgt import BlockHGT
from citebench.kit.graph.layers import States
from citebench.kit.graph.schema import PAPER, Relation
from citebench_ba_cite.graph import FEATURES, RELATIONS, SCHEMA, WITHOUT_VENUES, Neighbourhood
from citebench_ba_cite.settings import BaCiteSettings

CONTROLLABLE = {"reproducibility": FEATURES.index("R"), "quality": FEATURES.index("Q")}
QUARTILES = 4
# A venue is of the high tier from mark 4 of 5, less what float32 may round away.
HIGH_TIER = 0.8 - 1e-6
# A scaled mark below this is low, and to raise it should not lower the prediction.
_LOW = 0.5
_HEAD_WIDTH = 64
_QUARTILE_HEAD_WIDTH = 32
# The weights of the auxiliary losses. That of the effects' size is within the what-if loss.
_WHAT_IF_WEIGHT = 0.01
_EFFECT_SIZE_WEIGHT = 0.1
_QUARTILE_WEIGHT = 0.005
_CORRELATION_WEIGHT = 0.1
_ADVERSARY_WEIGHT = 0.05
# How fast GroupDRO shifts weight between the tiers, and the least and most that one may have.
_GROUP_RATE = 0.1
_GROUP_WEIGHT_BOUNDS = (0.1, 0.9)
_LEAST_NORM = 1e-4
_LEAST_DEVIATION = 1e-8


@dataclass(frozen=True)
class CohortBatch:
    """Some papers' `whole` surroundings, those `without_venues`, and their `venue_scores`."""

    whole: Neighbourhood
    without_venues: Neighbourhood | None
    venue_scores: Tensor


@dataclass(frozen=True)
class Outputs:
    """What the network computes, with a row for each target.

    Attributes
    ----------
    logs, effects
        The predicted ln(1 + count), and its change when each controllable mark is raised to 1.
    exposure
        Stage A's one number.
    state, features
        The input of the last head, and the marks among it.
    """

    logs: Tensor
    effects: Tensor
    exposure: Tensor
    state: Tensor
    features: Tensor


class ReverseGradient(torch.autograd.Function):
    """The identity, with its gradient turned round."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        """`x` itself. Nothing is kept in `ctx`."""
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        """The negative of `grad`. Nothing is taken from `ctx`."""
        return -grad


class Head(nn.Module):
    """Two linear maps, from `inputs` over `hidden` to `outputs`, each after dropout at a `rate`."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rate: float) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        """The outputs for `x`. Versions along its leading axes share their dropout masks."""
        with autocast(x.device, "float32"):  # a what-if effect is smaller than bfloat16's rounding
            return self.out(self._dropped(self.hidden(self._dropped(x)).relu()))

    def _dropped(self, x: Tensor) -> Tensor:
        return x * dropout(x.new_ones(x.shape[-2:]), self.rate, self.training)


class Stage(nn.Module):
    """Two HGT layers over some `relations`, as the `settings` size them, with nothing between."""

    def __init__(self, relations: tuple[Relation, ...], settings: BaCiteSettings) -> None:
        super().__init__()
        to_papers = tuple(relation for relation in relations if relation[1] == PAPER)
        self.layers = nn.ModuleList(
            BlockHGT(each, settings.width, settings.heads) for each in (relations, to_papers)
        )

    def forward(self, nodes: States, neighbourhood: Neighbourhood) -> Tensor:
        """From the first states of the `nodes` of a `neighbourhood` to those of its targets."""
        for layer, block in zip(self.layers, neighbourhood.blocks, strict=True):
            nodes = layer(block, nodes)
        return nodes[PAPER]


class Network(nn.Module):
    """Both stages, as the `settings` size them.

    Stage A sees the venue and gives one number, the exposure. Stage B predicts from that and from
    all but the venue.
    """

    group_weights: Tensor

    def __init__(self, settings: BaCiteSettings) -> None:
        super().__init__()
        self.settings = settings
        width, rate = settings.width, settings.dropout
        input_widths = dict.fromkeys(SCHEMA.kinds, 1) | {PAPER: len(FEATURES)}
        self.inputs = nn.ModuleDict(
            {kind: nn.Linear(inputs, width) for kind, inputs in input_widths.items()}
        )
        self.stage_a = Stage(RELATIONS, settings)
        self.stage_b = Stage(WITHOUT_VENUES, settings) if settings.two_stage else None
        joined = width + len(FEATURES) + 1
        self.expose = Head(joined, _HEAD_WIDTH, 1, rate)
        self.predict = Head(joined, _HEAD_WIDTH, 1, rate)
        self.adversary = Head(joined, _HEAD_WIDTH, 1, rate)
        self.quartile = Head(1, _QUARTILE_HEAD_WIDTH, QUARTILES, rate)
        self.register_buffer("group_weights", torch.full((2,), 0.5))

    def forward(self, batch: CohortBatch) -> Outputs:
        """The outputs for a `batch`."""
        device = self.group_weights.device
        venue = batch.venue_scores.to(device)[:, None]
        features = torch.from_numpy(batch.whole.inputs[PAPER][: len(venue)]).to(device)
        # No intervention changes the graph, so only the heads see the versions of the marks.
        versions = features.repeat(1 + len(CONTROLLABLE), 1, 1)
        for version, column in enumerate(CONTROLLABLE.values(), 1):
            versions[version, :, column] = 1

        def joined(encoded: Tensor, last: Tensor) -> Tensor:
            before, after = (each.expand(len(versions), -1, -1) for each in (encoded, last))
            return torch.cat([before, versions, after], dim=2)

        state = joined(self._encode(self.stage_a, batch.whole), venue)
        exposure = self.expose(state)
        if self.stage_b and batch.without_venues:
            state = joined(self._encode(self.stage_b, batch.without_venues), exposure)
        logs = self.predict(state)[..., 0]
        return Outputs(logs[0], (logs[1:] - logs[0]).T, exposure[0], state[0], features)

    def loss(self, batch: CohortBatch, counts: Tensor, quartiles: Tensor) -> Tensor:
        """The whole loss of a `batch`, given its citation `counts` and their `quartiles`."""
        settings = self.settings
        outputs = self(batch)
        high = (batch.venue_scores.to(counts.device) >= HIGH_TIER).float()
        errors = losses.errors(settings.loss, outputs.logs, counts.log1p())
        loss = self.group_loss(errors, high) if settings.group_dro else errors.mean()
        if settings.what_if:
            is_low = outputs.features[:, list(CONTROLLABLE.values())] < _LOW
            harm = is_low * (-outputs.effects).relu()
            penalties = harm + _EFFECT_SIZE_WEIGHT * outputs.effects.square()
            loss = loss + _WHAT_IF_WEIGHT * penalties.mean(0).sum()
        if settings.calibration and settings.two_stage:
            exposure = outputs.exposure[:, 0]
            correlation = cosine_similarity(
                exposure - exposure.mean(), counts - counts.mean(), dim=0, eps=_LEAST_NORM
            )
            surprise = cross_entropy(self.quartile(outputs.exposure), quartiles)
            loss = loss + _QUARTILE_WEIGHT * surprise - _CORRELATION_WEIGHT * correlation
        if settings.adversary:
            guesses = self.adversary(ReverseGradient.apply(outputs.state))[:, 0]
            loss = loss + _ADVERSARY_WEIGHT * binary_cross_entropy_with_logits(guesses, high)
        return loss

    def group_loss(self, errors: Tensor, high: Tensor) -> Tensor:
        """GroupDRO over the `errors` of the two venue tiers, where `high` is 1 for the high one.

        Each call then shifts weight to the tier with the larger error.
        """
        members = torch.stack([1 - high, high])
        risks = (members * errors).sum(1) / members.sum(1).clamp(min=1)
        loss = (self.group_weights * risks).sum()
        with torch.no_grad():
            deviation = risks.std(correction=0) + _LEAST_DEVIATION
            shifts = torch.exp(_GROUP_RATE * (risks - risks.mean()) / deviation)
            weights = self.group_weights * shifts
            weights = (weights / weights.sum()).clamp(*_GROUP_WEIGHT_BOUNDS)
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
