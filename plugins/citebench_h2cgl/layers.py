"""C-GIN, R-GAT and the weighted GIN between snapshots."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from citebench.kit import dense
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.layers import (
    AGE_CLASSES,
    DEFAULT_SLOPE,
    GAT_SLOPE,
    MetadataGINs,
    attention_map,
    attention_vector,
    mlp,
    role_flags,
)
from citebench.kit.graph.schema import CITERS, PAPER, REFERENCES, Relation, sender_kind
from citebench.kit.graph.selection import Role
from citebench_h2cgl.gins import Messages, Nodes, expand, linear_maps, new_states
from citebench_h2cgl.hierarchy import SNAPSHOT, Hierarchy
from citebench_h2cgl.sharing import Layout, Route

MAX_COUNT = 499
# The longest period of the sinusoidal code of a count, as in the Transformer.
_LONGEST_PERIOD = 10_000


class CGIN(nn.Module):
    """A GIN of this `width` over a paper's citers, with attention that knows their citations.

    e_ji  = w . lrelu(M(h_j) + PE(count_j) + M(h_i))
    out_i = MLP(h_i + sum_j softmax_j(e_ji) h_j)
    """

    sinusoid: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.compare = mlp(width, width)
        self.w = nn.Linear(width, 1, bias=False)
        self.gin = mlp(width, width)
        periods = _LONGEST_PERIOD ** (torch.arange(0, width, 2) / width)
        angles = torch.arange(MAX_COUNT + 1)[:, None] / periods
        sinusoid = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)
        self.register_buffer("sinusoid", sinusoid, persistent=False)

    def messages(self, layout: Layout, papers: Nodes) -> Messages:
        """What `gin` hears from the `papers` of a `layout`."""
        route = layout.routes[CITERS]
        first, second = linear_maps(self.compare)
        hidden = leaky_relu(papers.mapped(first.weight, first.bias), inplace=True)
        compared = dense.linear(hidden, second.weight, second.bias)
        codes = Edges.one_each(np.minimum(layout.counts, MAX_COUNT), len(self.sinusoid))
        keys = ops.aggregate(codes, self.sinusoid, base=compared)
        queries = expand(route.own, compared)
        scores = ops.additive_scores(route.edges, keys, queries, self.w.weight, DEFAULT_SLOPE)
        return Messages(route, papers, papers, ops.softmax(route.edges, scores))


class RGAT(nn.Module):
    """A snapshot's attention to its papers, shaped by their roles and the target's age.

        e_j   = a . lrelu(W_src h_j + W_dst h_s + role_j + age)
        out_s = W_out lrelu(sum_j softmax_j(e_j) W_src h_j)

    It has this `width` and so many `heads`.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.paper, self.snapshot = attention_map(width), attention_map(width)
        self.out = dense.Linear(width, width)
        self.a = attention_vector(width, heads)
        self.ages = nn.Parameter(torch.randn(AGE_CLASSES, width))
        self.roles = nn.Parameter(torch.randn(len(Role), width))

    def forward(self, hierarchy: Hierarchy, layout: Layout, papers: Nodes, state: Tensor) -> Tensor:
        """The next `state` of the snapshots of a `hierarchy`, from the `papers` of a `layout`."""
        edges = hierarchy.readout
        values = expand(layout.copies, papers.mapped(self.paper.weight, self.paper.bias))
        roles = role_flags(state.device) @ self.roles
        keys = ops.aggregate(Edges.one_each(edges.data, len(roles)), roles, base=values)
        queries = self.snapshot(state).add_(ops.lookup(self.ages, hierarchy.ages))
        scores = ops.additive_scores(edges, keys, queries, self.a, GAT_SLOPE)
        out: Tensor = self.out(leaky_relu(ops.aggregate(edges, values, ops.softmax(edges, scores))))
        return out


class NodeUpdate(nn.Module):
    """The nine relations, of this `width`, that end at papers and at their `kinds` of metadata.

    Without `update_metadata`, only those that end at papers.
    """

    def __init__(self, width: int, kinds: tuple[str, ...], *, update_metadata: bool) -> None:
        super().__init__()
        self.citers = CGIN(width)
        self.references = mlp(width, width)
        self.snapshot = mlp(width, width)
        self.metadata = MetadataGINs(width, kinds, update_metadata=update_metadata)

    def forward(self, layout: Layout, nodes: dict[str, Nodes]) -> dict[str, Nodes]:
        """The new papers and metadata, from the `nodes` of a `layout`, snapshots among them."""

        def heard(relation: Relation) -> Messages:
            senders, receivers = nodes[sender_kind(relation)], nodes[relation[1]]
            return Messages(layout.routes[relation], senders, receivers)

        to_papers = [
            (self.citers.gin, self.citers.messages(layout, nodes[PAPER])),
            (self.references, heard(REFERENCES)),
            (self.snapshot, heard((SNAPSHOT, PAPER))),
            *((gin, heard((kind, PAPER))) for kind, gin in self.metadata.to_paper.items()),
        ]
        updated = {PAPER: Nodes(new_states(to_papers))}
        for kind, gin in self.metadata.from_paper.items():
            updated[kind] = Nodes(new_states([(gin, heard((PAPER, kind)))]))
        return updated


class SnapshotGINs(nn.Module):
    """Weighted GINs of this `width` that carry earlier snapshots forward, and later ones back."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = mlp(width, width), mlp(width, width)

    def forward(self, hierarchy: Hierarchy, states: Tensor) -> Tensor:
        """The new `states` of the snapshot nodes of a `hierarchy`."""
        nodes = Nodes(states)

        def along(edges: Edges) -> Messages:
            weights = torch.from_numpy(edges.data).to(states.device)
            return Messages(Route(edges), nodes, nodes, weights)

        forwards, backwards = along(hierarchy.forwards), along(hierarchy.backwards)
        return new_states([(self.forwards, forwards), (self.backwards, backwards)])
