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
from citebench.kit.graph.snapshot import Block, Snapshot
from citebench.kit.graph.timeline import KINDS, METADATA, PAPER

States = dict[str, Tensor]
AGE_CLASSES = 3


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    """Linear, LeakyReLU, Linear; the hidden layer is as wide as the input."""
    return nn.Sequential(
        nn.Linear(inputs, inputs), nn.LeakyReLU(inplace=True), nn.Linear(inputs, outputs)
    )


def summed(mlps: Sequence[nn.Sequential], inputs: Sequence[Tensor]) -> Tensor:
    """The sum of several `mlp`s, each on its own input. The second maps accumulate into one tensor."""
    hidden = [activate(first(x)) for (first, activate, _), x in zip(mlps, inputs, strict=True)]
    seconds = [cast(nn.Linear, second) for _, _, second in mlps]
    total = linear(
        hidden[0], seconds[0].weight, torch.stack([second.bias for second in seconds]).sum(0)
    )
    for units, second in zip(hidden[1:], seconds[1:], strict=True):
        total.addmm_(units, second.weight.T.to(total.dtype))
    return total


def attention_map(width: int) -> nn.Linear:
    """A linear map that starts as in GAT: Xavier-normal with gain sqrt(2), and no bias."""
    layer = nn.Linear(width, width)
    nn.init.xavier_normal_(layer.weight, sqrt(2))
    nn.init.zeros_(layer.bias)
    return layer


def attention_vector(width: int, heads: int) -> nn.Parameter:
    """A scoring vector for each head, with the same start."""
    return nn.Parameter(
        nn.init.xavier_normal_(torch.empty(1, heads, width // heads), sqrt(2))[0].clone()
    )


def age_classes(snapshot: Snapshot, targets: Ints) -> Ints:
    """0 for a target that is up to 4 years old in the snapshot, 1 up to 9, and 2 from then on."""
    graph = snapshot.graph
    return np.minimum((graph.year - graph.years.take(targets, mode="clip")) // 5, AGE_CLASSES - 1)


def lookup(table: Tensor, rows: Ints) -> Tensor:
    """Rows of a learned table. Unlike indexing, its gradient is summed in a fixed order."""
    return table.index_select(0, torch.from_numpy(rows.astype(np.int64)).to(table.device))


def role_flags(device: torch.device) -> Tensor:
    """For each of the eight values of `Role`, its flags: reference, citer, target."""
    return (torch.arange(8, device=device)[:, None] >> torch.arange(3, device=device) & 1).float()


def own(block: Block, kind: str, states: Tensor) -> Tensor:
    """The input rows of the nodes that a block updates."""
    return states if len(states) == block.own[kind] else states[: block.own[kind]]


def spread(block: Block, kind: str, rows: Tensor, base: Tensor | None = None) -> Tensor:
    """From a row for each of a block's `own` nodes to one for each output node, added to `base`."""
    if block.copies:
        return aggregate(block.copies[kind], rows, base=base)
    return rows if base is None else base + rows


class InputMaps(nn.Module):
    """One linear map for each kind of node, from its text vector to the model's width."""

    def __init__(self, text_width: int, width: int, kinds: tuple[str, ...] = KINDS) -> None:
        super().__init__()
        self.maps: Any = nn.ModuleDict({kind: nn.Linear(text_width, width) for kind in kinds})

    def forward(self, snapshot: Snapshot) -> States:
        device = next(self.parameters()).device
        return {
            kind: layer(
                torch.from_numpy(snapshot.graph.vectors(kind, snapshot.inputs[kind])).to(device)
            )
            for kind, layer in self.maps.items()
        }


class MetadataGINs(nn.Module):
    """The relations between papers and their metadata, each `MLP(h_i + sum_j h_j)` (Xu et al., 2019).

    Parameters
    ----------
    update_metadata
        False in a last layer, whose metadata states nothing would read.
    averaged
        Kinds of node that take the mean of their papers, not the sum.
    """

    def __init__(
        self,
        width: int,
        *,
        update_metadata: bool,
        kinds: tuple[str, ...] = METADATA,
        averaged: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self.to_paper = nn.ModuleDict({kind: mlp(width, width) for kind in kinds})
        self.from_paper = nn.ModuleDict(
            {kind: mlp(width, width) for kind in kinds if update_metadata}
        )
        self.averaged = averaged

    def forward(self, block: Block, states: States, paper_terms: Tensor) -> States:
        """The new states. A paper's is the sum over these relations and the `paper_terms` of the others."""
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
