"""The layers that the graph models share."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from citebench.data.corpus import Ints
from citebench.kit.graph.ops import aggregate, average
from citebench.kit.graph.ops import lookup as lookup
from citebench.kit.graph.schema import PAPER
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block, Snapshot

States = dict[str, Tensor]
AGE_CLASSES = 3
_YEARS_IN_AN_AGE_CLASS = 5
# The slopes of LeakyReLU below 0: torch's default, and that of GAT's scores.
DEFAULT_SLOPE = 0.01
GAT_SLOPE = 0.2


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    """Linear, LeakyReLU, Linear, to so many `outputs`. The hidden layer is `inputs` wide too."""
    return nn.Sequential(
        nn.Linear(inputs, inputs), nn.LeakyReLU(inplace=True), nn.Linear(inputs, outputs)
    )


def summed(mlps: Sequence[nn.Sequential], inputs: Sequence[Tensor]) -> Tensor:
    """The sum of several `mlps`, each on its own of the `inputs`, accumulated in one tensor."""
    hidden = [activate(first(x)) for (first, activate, _), x in zip(mlps, inputs, strict=True)]
    seconds = [cast(nn.Linear, second) for _, _, second in mlps]
    bias = torch.stack([second.bias for second in seconds]).sum(0)
    total = linear(hidden[0], seconds[0].weight, bias)
    for units, second in zip(hidden[1:], seconds[1:], strict=True):
        total.addmm_(units, second.weight.T.to(total.dtype))
    return total


def attention_map(width: int) -> nn.Linear:
    """A linear map of this `width` that starts as in GAT: Xavier-normal, with a bias of 0."""
    layer = nn.Linear(width, width)
    nn.init.xavier_normal_(layer.weight, sqrt(2))
    nn.init.zeros_(layer.bias)
    return layer


def attention_vector(width: int, heads: int) -> nn.Parameter:
    """A scoring vector with the same start. Shape: (`heads`, `width` / `heads`)."""
    vector = nn.init.xavier_normal_(torch.empty(1, heads, width // heads), sqrt(2))
    return nn.Parameter(vector[0].clone())


def age_classes(snapshot: Snapshot, targets: Ints) -> Ints:
    """For each of the `targets`: 0 up to an age of 4 in the `snapshot`, 1 up to 9, and then 2."""
    ages = snapshot.graph.year - snapshot.graph.years.take(targets, mode="clip")
    return np.minimum(ages // _YEARS_IN_AN_AGE_CLASS, AGE_CLASSES - 1)


def role_flags(device: torch.device) -> Tensor:
    """The flags of each value of `Role`, on `device`: reference, citer, target. Shape: (8, 3)."""
    values = torch.arange(2 ** len(Role), device=device)
    return (values[:, None] >> torch.arange(len(Role), device=device) & 1).float()


def own(block: Block, kind: str, states: Tensor) -> Tensor:
    """Of the input `states` of one `kind`, the rows of the nodes that a `block` updates."""
    return states if len(states) == block.own[kind] else states[: block.own[kind]]


def spread(block: Block, kind: str, rows: Tensor, base: Tensor | None = None) -> Tensor:
    """From `rows` for a `block`'s own nodes of a `kind` to rows for its output, plus `base`."""
    if block.copies:
        return aggregate(block.copies[kind], rows, base=base)
    return rows if base is None else base + rows


class InputMaps(nn.Module):
    """A linear map from `text_width` to `width` for each of the `kinds` of node."""

    def __init__(self, text_width: int, width: int, kinds: tuple[str, ...]) -> None:
        super().__init__()
        self.maps: Any = nn.ModuleDict({kind: nn.Linear(text_width, width) for kind in kinds})

    def forward(self, snapshot: Snapshot) -> States:
        """The first states of the input nodes of a `snapshot`. Shape of each: (nodes, width)."""
        device = next(self.parameters()).device
        states = {}
        for kind, layer in self.maps.items():
            vectors = snapshot.graph.vectors(kind, snapshot.inputs[kind])
            states[kind] = layer(torch.from_numpy(vectors).to(device))
        return states


class MetadataGINs(nn.Module):
    """GINs between papers and their metadata: `MLP(h_i + sum_j h_j)` (Xu et al., 2019).

    Parameters
    ----------
    width, kinds
        The width of all states, and the kinds of metadata.
    update_metadata
        False in a last layer, whose metadata states nothing would read.
    averaged
        Kinds of node that take the mean of their papers, not the sum.
    """

    def __init__(
        self,
        width: int,
        kinds: tuple[str, ...],
        *,
        update_metadata: bool,
        averaged: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self.to_paper = nn.ModuleDict({kind: mlp(width, width) for kind in kinds})
        self.from_paper = nn.ModuleDict(
            {kind: mlp(width, width) for kind in kinds if update_metadata}
        )
        self.averaged = averaged

    def forward(self, block: Block, states: States, paper_terms: Tensor) -> States:
        """From the input `states` of a `block` to its new ones.

        A paper's is the sum over these relations, plus the `paper_terms` of the others.
        """
        papers = own(block, PAPER, states[PAPER])
        heard = [
            aggregate(block.edges[kind, PAPER], states[kind], base=papers) for kind in self.to_paper
        ]
        gins = [cast(nn.Sequential, gin) for gin in self.to_paper.values()]
        updated = {PAPER: spread(block, PAPER, summed(gins, heard), paper_terms)}
        for kind, gin in self.from_paper.items():
            pool = average if kind in self.averaged else aggregate
            itself = spread(block, kind, own(block, kind, states[kind]))
            updated[kind] = gin(pool(block.edges[PAPER, kind], states[PAPER], base=itself))
        return updated
