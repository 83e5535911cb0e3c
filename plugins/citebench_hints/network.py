"""An R-GCN for each year, the imputed trajectory, and the citation curve."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from citebench.kit.dense import Linear
from citebench.kit.devices import autocast
from citebench.kit.graph.layers import States, own
from citebench.kit.graph.ops import average, lookup
from citebench.kit.graph.schema import sender_kind
from citebench.kit.graph.snapshot import Block
from citebench.kit.heads import head
from citebench_hints.graph import SCHEMA, Year, input_widths
from citebench_hints.settings import HintsSettings

_SUMMARY_WIDTHS = (20, 10)
_DECODER_WIDTHS = (20, 8)
_LEAST_SIGMA = 0.01
_INCOMING = {
    kind: [relation for relation in SCHEMA.relations if relation[1] == kind]
    for kind in SCHEMA.kinds
}


@dataclass(frozen=True)
class Window:
    """The `years` around so many `targets`, oldest first, and the `horizon` of their curves.

    A year without a graph has None.
    """

    years: list[Year | None]
    targets: int
    horizon: int


class Layer(nn.Module):
    """An R-GCN's layer, from each kind's `inputs` to this `width`.

    A node's new state is a linear map of its own, and of the mean in each of its relations.
    """

    def __init__(self, inputs: dict[str, int], width: int) -> None:
        super().__init__()
        heard = {
            kind: sum(inputs[sender_kind(relation)] for relation in relations)
            for kind, relations in _INCOMING.items()
        }
        self.maps = nn.ModuleDict(
            {kind: Linear(inputs[kind] + heard[kind], width, bias=False) for kind in heard}
        )

    def forward(self, block: Block, nodes: States) -> States:
        """From the states of the input `nodes` of a `block` to those of its own nodes."""
        states = {}
        for kind, relations in _INCOMING.items():
            means = [average(block.edges[each], nodes[sender_kind(each)]) for each in relations]
            states[kind] = self.maps[kind](torch.cat([own(block, kind, nodes[kind]), *means], 1))
        return states


class RGCN(nn.Module):
    """Two layers with ReLU between, from each kind's `inputs` over half the `width` to all."""

    def __init__(self, inputs: dict[str, int], width: int) -> None:
        super().__init__()
        self.first = Layer(inputs, width // 2)
        self.second = Layer(dict.fromkeys(inputs, width // 2), width)

    def forward(self, year: Year) -> States:
        """The embeddings of the neighbours that exist in a `year`."""
        device = next(self.parameters()).device
        nodes = {kind: torch.from_numpy(x).to(device) for kind, x in year.inputs.items()}
        hidden = {kind: x.relu() for kind, x in self.first(year.blocks[0], nodes).items()}
        return self.second(year.blocks[1], hidden)


class Network(nn.Module):
    """HINTS on text of this `text_width`, as the `settings` size it."""

    def __init__(self, text_width: int, settings: HintsSettings) -> None:
        super().__init__()
        inputs = input_widths(text_width, counts=settings.counts)
        hidden, summary = _SUMMARY_WIDTHS
        self.rgcns = nn.ModuleList(RGCN(inputs, settings.width) for _ in range(settings.snapshots))
        self.relation_weights = nn.Parameter(torch.ones(len(SCHEMA.kinds)))
        self.gru = nn.GRU(settings.width, settings.gru_width)
        self.summary = nn.Sequential(
            nn.Linear(settings.gru_width, hidden), nn.ReLU(), nn.Linear(hidden, summary)
        )
        self.eta = head(summary, *_DECODER_WIDTHS)
        self.mu = _shape_decoder(summary)
        self.sigma = _shape_decoder(summary)
        # The authors' start. With torch's, hardly any signal gets through so many narrow layers.
        for name, parameter in self.named_parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)
            elif "bias" in name:
                nn.init.zeros_(parameter)

    def embed(self, window: Window) -> list[States | None]:
        """The neighbours' embeddings in each year of a `window`, by that year's own R-GCN."""
        pairs = zip(self.rgcns, window.years, strict=True)
        return [rgcn(year) if year else None for rgcn, year in pairs]

    def impute(self, window: Window, embeddings: list[States | None]) -> Tensor:
        """The targets' states in the years of a `window`, from their neighbours' `embeddings`.

        A relation without a neighbour gives 0. Shape: (years, targets, width).
        """
        states = []
        for year, nodes in zip(window.years, embeddings, strict=True):
            if year and nodes:
                means = torch.stack([average(year.links[kind], nodes[kind]) for kind in nodes])
                states.append((means * self.relation_weights[:, None, None]).mean(0))
            else:
                states.append(self.relation_weights.new_zeros(window.targets, self.gru.input_size))
        return torch.stack(states)

    def forward(self, window: Window, embeddings: list[States | None]) -> Tensor:
        """ln(1 + count) through each step of a `window`'s horizon. Shape: (targets, horizon).

        The `embeddings` are those that `embed` gives.
        """
        trajectories = self.impute(window, embeddings)
        with autocast(trajectories.device, "float32"):
            summary = self.summary(self.gru(trajectories)[1][0])
            eta, mu, sigma = self.eta(summary), self.mu(summary), self.sigma(summary)
            return curve(softplus(eta), mu, _LEAST_SIGMA + softplus(sigma), window.horizon)


def curve(eta: Tensor, mu: Tensor, sigma: Tensor, horizon: int) -> Tensor:
    """`eta Phi((ln k - mu) / sigma)` for k from 1 to the `horizon`. Shape: (targets, horizon)."""
    times = torch.arange(1, horizon + 1, device=eta.device).log()
    return eta[:, None] * torch.special.ndtr((times - mu[:, None]) / sigma[:, None])


def misalignment(window: Window, embeddings: list[States | None]) -> Tensor | float:
    """How far the `embeddings` move from one year of a `window` to the next, on average.

    For two years it is the norm of all changes of the nodes that both have, over their number. The
    targets' neighbours are a sample of those nodes, from which the whole graph's norm is estimated.
    """
    distances = []
    pairs = zip(window.years, embeddings, strict=True)
    known = [(year, nodes) for year, nodes in pairs if year and nodes]
    for (year, nodes), (next_year, next_nodes) in pairwise(known):
        changes = []
        for kind in nodes:
            numbers = year.neighbours[kind], next_year.neighbours[kind]
            _, rows, next_rows = np.intersect1d(*numbers, assume_unique=True, return_indices=True)
            changes.append(lookup(next_nodes[kind], next_rows) - lookup(nodes[kind], rows))
        sample = torch.cat(changes).float()
        # Over its own size, a small sample's norm would weigh so much that all states shrink to 0.
        whole_norm = sample.norm() * math.sqrt(year.size / max(1, len(sample)))
        distances.append(whole_norm / max(1, year.size))
    return torch.stack(distances).mean() if distances else 0.0


def _shape_decoder(inputs: int) -> nn.Sequential:
    """An MLP like `head`, whose number does not start at the level of the labels."""
    *hidden, _, flatten = head(inputs, *_DECODER_WIDTHS)
    return nn.Sequential(*hidden, nn.Linear(_DECODER_WIDTHS[-1], 1), flatten)
