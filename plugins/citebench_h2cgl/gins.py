"""The GINs of H²CGL, arranged so that their products have as few rows as they can."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from citebench.kit import dense
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.ops import aggregate
from citebench_h2cgl.sharing import Route


@dataclass(frozen=True)
class Nodes:
    """The states of one kind of node.

    Attributes
    ----------
    table
        A row for each node or, with `terms`, the rows that the states are sums of.
    terms
        From the table to the nodes. A linear map then runs on the table, which is shorter.
    """

    table: Tensor
    terms: Edges | None = None

    @cached_property
    def states(self) -> Tensor:
        """A row for each node."""
        return expand(self.terms, self.table)

    def mapped(self, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        """`states @ weight.T + bias`."""
        if self.terms is None:
            return dense.linear(self.table, weight, bias)
        products = aggregate(self.terms, dense.linear(self.table, weight))
        return products if bias is None else products.add_(bias)


@dataclass(frozen=True)
class Messages:
    """What one GIN hears: `h_i + sum_j weight_ji h_j`.

    Attributes
    ----------
    route, senders, receivers
        The edges, with the states of their two ends.
    weights
        One for each edge, unless all are 1.
    """

    route: Route
    senders: Nodes
    receivers: Nodes
    weights: Tensor | None = None

    def hidden(self, gin: nn.Module) -> Tensor:
        """The hidden units of a `gin`. Its first map goes before the sum if that has more rows."""
        first, _ = linear_maps(gin)
        ends_are_one = self.senders is self.receivers
        rows = len(self.senders.table) + (0 if ends_are_one else len(self.receivers.table))
        if rows < self.route.edges.receivers:
            sent = self.senders.mapped(first.weight)
            own = sent if ends_are_one else self.receivers.mapped(first.weight)
            units = self._sum(sent, own).add_(first.bias)
        else:
            heard = self._sum(self.senders.states, self.receivers.states)
            units = dense.linear(heard, first.weight, first.bias)
        return leaky_relu(units, inplace=True)

    def _sum(self, sent: Tensor, own: Tensor) -> Tensor:
        return aggregate(self.route.edges, sent, self.weights, expand(self.route.own, own))


def new_states(relations: list[tuple[nn.Module, Messages]]) -> Tensor:
    """LeakyReLU of the summed outputs of some `relations`, each a GIN with its messages."""
    groups = defaultdict(list)
    for gin, messages in relations:
        groups[messages.route.results].append((gin, messages))
    total = _accumulate(groups.pop(None)) if None in groups else None
    for results, group in groups.items():
        total = aggregate(cast(Edges, results), _accumulate(group), base=total)
    return leaky_relu(cast(Tensor, total), inplace=True)


def _accumulate(relations: list[tuple[nn.Module, Messages]]) -> Tensor:
    """The outputs of `relations` that have the same rows, added up in one tensor."""
    (gin, messages), *others = relations
    _, second = linear_maps(gin)
    bias = sum((linear_maps(other)[1].bias for other, _ in others), second.bias)
    total = dense.linear(messages.hidden(gin), second.weight, bias)
    for gin, messages in others:
        dense.add_linear(total, messages.hidden(gin), linear_maps(gin)[1].weight)
    return total


def linear_maps(mlp: nn.Module) -> tuple[nn.Linear, nn.Linear]:
    """The first and the second map of an `mlp`."""
    first, _, second = mlp.children()
    return cast(nn.Linear, first), cast(nn.Linear, second)


def expand(edges: Edges | None, rows: Tensor) -> Tensor:
    """The sums of `rows` along some `edges`. Without edges, the rows themselves."""
    return rows if edges is None else aggregate(edges, rows)
