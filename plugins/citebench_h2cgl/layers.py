"""C-GIN, R-GAT and the weighted GIN between snapshots."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from citebench import Ints
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.layers import (
    AGE_CLASSES,
    MetadataGINs,
    States,
    attention_map,
    attention_vector,
    lookup,
    mlp,
    role_flags,
    spread,
    summed,
)
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import CITERS, PAPER, REFERENCES
from citebench_h2cgl.hierarchy import Hierarchy

MAX_COUNT = 499


class CGIN(nn.Module):
    """A GIN over a paper's citers, which weighs each by attention that knows its citation count.

    e_ji  = w . lrelu(M(h_j) + PE(count_j) + M(h_i))
    out_i = MLP(h_i + sum_j softmax_j(e_ji) h_j)
    """

    sinusoid: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.compare, self.w, self.gin = (
            mlp(width, width),
            nn.Linear(width, 1, bias=False),
            mlp(width, width),
        )
        angles = torch.arange(MAX_COUNT + 1)[:, None] / 10000 ** (torch.arange(0, width, 2) / width)
        self.register_buffer(
            "sinusoid", torch.stack([angles.sin(), angles.cos()], -1).flatten(1), persistent=False
        )

    def gather(self, block: Block, papers: Tensor, itself: Tensor, counts: Ints) -> Tensor:
        """The input of `gin`, which the caller applies together with a paper's other GINs."""
        edges, compared = block.edges[CITERS], self.compare(papers)
        keys = lookup(self.sinusoid, np.minimum(counts, MAX_COUNT)).add_(compared)
        scores = ops.additive_scores(
            edges, keys, spread(block, PAPER, compared), self.w.weight, 0.01
        )
        return ops.aggregate(edges, papers, ops.softmax(edges, scores), itself)


class RGAT(nn.Module):
    """A snapshot's attention to its papers, shaped by their roles and the target's age.

    e_j   = a . lrelu(W_src h_j + W_dst h_s + role_j + age)
    out_s = W_out lrelu(sum_j softmax_j(e_j) W_src h_j)
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.paper, self.snapshot, self.out = (
            attention_map(width),
            attention_map(width),
            nn.Linear(width, width),
        )
        self.a = attention_vector(width, heads)
        self.ages = nn.Parameter(torch.randn(AGE_CLASSES, width))
        self.roles = nn.Parameter(torch.randn(len(Role), width))

    def forward(
        self, hierarchy: Hierarchy, block: Block | None, papers: Tensor, state: Tensor
    ) -> Tensor:
        edges, values = hierarchy.readout, self.paper(papers)
        values = spread(block, PAPER, values) if block else values
        roles = role_flags(state.device) @ self.roles
        keys = ops.aggregate(Edges.one_each(edges.data, len(roles)), roles, base=values)
        scores = ops.additive_scores(
            edges, keys, self.snapshot(state) + lookup(self.ages, hierarchy.ages), self.a, 0.2
        )
        out: Tensor = self.out(leaky_relu(ops.aggregate(edges, values, ops.softmax(edges, scores))))
        return out


class NodeUpdate(nn.Module):
    """The nine relations that end at papers and their metadata."""

    def __init__(self, width: int, kinds: tuple[str, ...], *, update_metadata: bool) -> None:
        super().__init__()
        self.citers, self.references, self.snapshot = (
            CGIN(width),
            mlp(width, width),
            mlp(width, width),
        )
        self.metadata = MetadataGINs(width, update_metadata=update_metadata, kinds=kinds)

    def forward(self, hierarchy: Hierarchy, block: Block, nodes: States, state: Tensor) -> States:
        papers = nodes[PAPER]
        itself = spread(block, PAPER, papers)
        counts = hierarchy.counts[0 if block.copies else 1]
        heard = (
            self.citers.gather(block, papers, itself, counts),
            ops.aggregate(block.edges[REFERENCES], papers, base=itself),
            ops.aggregate(hierarchy.owners, state, base=itself),
        )
        updated = self.metadata(
            block, nodes, summed((self.citers.gin, self.references, self.snapshot), heard)
        )
        return {kind: leaky_relu(states, inplace=True) for kind, states in updated.items()}


class SnapshotGINs(nn.Module):
    """Weighted GINs that carry earlier snapshots forward, and later ones back."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = mlp(width, width), mlp(width, width)

    def forward(self, citations: Tensor, states: Tensor) -> Tensor:
        itself = torch.eye(citations.shape[1], device=states.device)
        terms = []
        for gin, counts in (
            (self.forwards, citations + itself),
            (self.backwards, citations.mT + itself),
        ):
            terms.append(gin(states + counts / counts.sum(2, keepdim=True) @ states))
        return leaky_relu(terms[0] + terms[1])
