"""The layers that the graph models share."""

from math import sqrt
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from citebench.data.corpus import Ints
from citebench.kit.dense import Linear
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
        Linear(inputs, inputs), nn.LeakyReLU(inplace=True), Linear(inputs, outputs)
    )


def attention_map(width: int) -> nn.Linear:
    """A linear map of this `width` that starts as in GAT: Xavier-normal, with a bias of 0."""
    layer = Linear(width, width)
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


class InputMaps(nn.Module):
    """A linear map from `text_width` to `width` for each of the `kinds` of node."""

    def __init__(self, text_width: int, width: int, kinds: tuple[str, ...]) -> None:
        super().__init__()
        self.maps: Any = nn.ModuleDict({kind: Linear(text_width, width) for kind in kinds})

    def forward(self, snapshot: Snapshot) -> States:
        """The first states of the input nodes of a `snapshot`. Shape of each: (nodes, width)."""
        device = next(self.parameters()).device
        states = {}
        for kind, layer in self.maps.items():
            vectors = snapshot.graph.vectors(kind, snapshot.inputs[kind])
            states[kind] = layer(torch.from_numpy(vectors).to(device))
        return states


class MetadataGINs(nn.Module):
    """The weights of GINs between papers and metadata: `MLP(h_i + sum_j h_j)` (Xu et al., 2019).

    Parameters
    ----------
    width, kinds
        The width of all states, and the kinds of metadata.
    update_metadata
        False in a last layer, whose metadata states nothing would read.
    """

    def __init__(self, width: int, kinds: tuple[str, ...], *, update_metadata: bool) -> None:
        super().__init__()
        self.to_paper: Any = nn.ModuleDict({kind: mlp(width, width) for kind in kinds})
        self.from_paper: Any = nn.ModuleDict(
            {kind: mlp(width, width) for kind in kinds if update_metadata}
        )
