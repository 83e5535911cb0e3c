"""C-GIN, R-GAT and the weighted GIN between snapshots."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from citebench import Ints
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
    lookup,
    mlp,
    role_flags,
)
from citebench.kit.graph.schema import CITERS, PAPER, REFERENCES
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block
from citebench_h2cgl.gins import Messages, Nodes, expand, linear_maps, sum_of_gins
from citebench_h2cgl.hierarchy import SNAPSHOT, Hierarchy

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

    def messages(self, block: Block, papers: Nodes, counts: Ints) -> Messages:
        """What `gin` hears in a `block`, whose input `papers` have these citation `counts`."""
        edges, copies = block.edges[CITERS], block.copies.get(PAPER)
        first, second = linear_maps(self.compare)
        hidden = leaky_relu(papers.mapped(first.weight, first.bias), inplace=True)
        compared = dense.linear(hidden, second.weight, second.bias)
        codes = Edges.one_each(np.minimum(counts, MAX_COUNT), len(self.sinusoid))
        keys = ops.aggregate(codes, self.sinusoid, base=compared)
        queries = expand(copies, compared)
        scores = ops.additive_scores(edges, keys, queries, self.w.weight, DEFAULT_SLOPE)
        return Messages(edges, papers, papers, copies, ops.softmax(edges, scores))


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

    def forward(
        self, hierarchy: Hierarchy, papers: Nodes, copies: Edges | None, state: Tensor
    ) -> Tensor:
        """The next `state` of the snapshots of a `hierarchy`, from the states of its `papers`.

        Before the first layer those are the distinct papers, which have `copies`.
        """
        edges = hierarchy.readout
        values = expand(copies, papers.mapped(self.paper.weight, self.paper.bias))
        roles = role_flags(state.device) @ self.roles
        keys = ops.aggregate(Edges.one_each(edges.data, len(roles)), roles, base=values)
        queries = self.snapshot(state).add_(lookup(self.ages, hierarchy.ages))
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

    def forward(self, block: Block, nodes: dict[str, Nodes], counts: Ints) -> dict[str, Nodes]:
        """From the input `nodes` of a `block`, snapshots among them, to its papers and metadata.

        `counts` are the citations of the input papers.
        """
        papers, copies = nodes[PAPER], block.copies.get(PAPER)
        by_citations = [
            (self.citers.gin, self.citers.messages(block, papers, counts)),
            (self.references, Messages(block.edges[REFERENCES], papers, papers, copies)),
        ]
        # In the first layer, all copies of a paper hear the same in these relations.
        by_others = [
            (gin, Messages(block.edges[kind, PAPER], nodes[kind], papers))
            for kind, gin in ((SNAPSHOT, self.snapshot), *self.metadata.to_paper.items())
        ]
        if copies:
            total = ops.aggregate(copies, sum_of_gins(by_others), base=sum_of_gins(by_citations))
        else:
            total = sum_of_gins(by_citations + by_others)
        updated = {PAPER: total}
        for kind, gin in self.metadata.from_paper.items():
            heard = Messages(block.edges[PAPER, kind], papers, nodes[kind], block.copies.get(kind))
            updated[kind] = sum_of_gins([(gin, heard)])
        return {kind: Nodes(leaky_relu(states, inplace=True)) for kind, states in updated.items()}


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
            return Messages(edges, nodes, nodes, weights=weights)

        relations = [
            (self.forwards, along(hierarchy.forwards)),
            (self.backwards, along(hierarchy.backwards)),
        ]
        return leaky_relu(sum_of_gins(relations), inplace=True)
