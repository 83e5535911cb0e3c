"""CAL (Sui et al., 2022): attention divides a graph into a causal and a trivial side."""

from typing import Any, ClassVar

from pydantic import Field
from torch import Tensor, nn

from citebench import Range, Space
from citebench.kit.dense import Linear
from citebench.kit.graph.convs import GCN, end_sums
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.ops import aggregate
from citebench.kit.heads import head
from citebench_subgraph_nets.base import Goal, SubgraphModel, SubgraphNetwork
from citebench_subgraph_nets.layers import BatchNorm
from citebench_subgraph_nets.settings import SubgraphSettings
from citebench_subgraph_nets.subgraphs import Subgraphs


class CalSettings(SubgraphSettings):
    """The settings of `cal`."""

    PAPER: ClassVar[dict[str, Any]] = SubgraphSettings.PAPER | {
        "width": 128,
        "layers": 3,
        "batch_size": 128,
        "learning_rate": 1e-3,
    }
    SPACE: ClassVar[Space] = {
        **SubgraphSettings.SPACE,
        "trivial_weight": Range(0.1, 1.0),
        "mixed_weight": Range(0.1, 1.0),
    }

    trivial_weight: float = Field(0.5, ge=0)
    mixed_weight: float = Field(0.5, ge=0)


class Layer(nn.Module):
    """`relu(GCN(BatchNorm(x)))` at this `width`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = BatchNorm(width)
        self.conv = GCN(width, width)

    def forward(self, edges: Edges, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """The new states of the nodes `x`, joined by `edges` that may have `weights`."""
        states: Tensor = self.conv(edges, self.norm(x), weights).relu()
        return states


def _head(width: int) -> nn.Sequential:
    hidden = Linear(width, width)
    return nn.Sequential(BatchNorm(width), hidden, nn.ReLU(), BatchNorm(width), head(width))


class Network(SubgraphNetwork):
    """An encoder on `inputs` numbers, two sides and three heads, as the `settings` size them."""

    def __init__(self, inputs: int, settings: CalSettings) -> None:
        super().__init__(inputs, settings)
        width = settings.width
        self.settings = settings
        self.first = nn.Sequential(BatchNorm(inputs), Linear(inputs, width), nn.ReLU())
        self.layers = nn.ModuleList(Layer(width) for _ in range(settings.layers))
        # A softmax over two sides is the sigmoid of one score.
        self.node_score = nn.Linear(width, 1)
        self.sender_score = nn.Linear(width, 1)
        self.receiver_score = nn.Linear(width, 1, bias=False)
        self.causal = Layer(width)
        self.trivial = Layer(width)
        self.causal_head = _head(width)
        self.trivial_head = _head(width)
        self.mixed_head = _head(width)

    def masks(self, edges: Edges, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The nodes' states from their inputs `x`, and the causal share of each node and edge."""
        states = self.first(x)
        for layer in self.layers:
            states = layer(edges, states)
        of_edges = end_sums(edges, self.sender_score(states), self.receiver_score(states))
        return states, self.node_score(states).sigmoid(), of_edges.sigmoid()

    def forward(self, graphs: Subgraphs, x: Tensor) -> Tensor:
        """The predictions from the causal side of the `graphs`, whose inputs are `x`."""
        states, of_nodes, of_edges = self.masks(graphs.edges, x)
        logs: Tensor = self.causal_head(_pool(self.causal, graphs, states * of_nodes, of_edges))
        return logs

    def terms(self, graphs: Subgraphs, x: Tensor, goal: Goal) -> tuple[Tensor, Tensor, Tensor]:
        """Each target's causal, trivial and mixed loss, for the `goal` of `graphs` with inputs `x`.

        The trivial side should know nothing, and another target's should change nothing.
        """
        states, of_nodes, of_edges = self.masks(graphs.edges, x)
        causal = _pool(self.causal, graphs, states * of_nodes, of_edges)
        trivial = _pool(self.trivial, graphs, states * (1 - of_nodes), 1 - of_edges)
        mixed = causal + trivial.index_select(0, goal.permutation())
        return (
            goal.errors(self.causal_head(causal)),
            (self.trivial_head(trivial) - goal.level).square(),
            goal.errors(self.mixed_head(mixed)),
        )

    def loss(self, graphs: Subgraphs, x: Tensor, goal: Goal) -> Tensor:
        """The weighted `terms` of the `graphs` with the inputs `x`, for a `goal`."""
        causal, trivial, mixed = self.terms(graphs, x, goal)
        settings = self.settings
        return (causal + settings.trivial_weight * trivial + settings.mixed_weight * mixed).mean()


def _pool(side: Layer, graphs: Subgraphs, states: Tensor, weights: Tensor) -> Tensor:
    """A plain sum would make the predicted count grow exponentially with a subgraph's size."""
    return aggregate(graphs.members, side(graphs.edges, states, weights)).log1p()


class Cal(SubgraphModel):
    """`cal`."""

    Settings = CalSettings
    Network = Network
