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
    DEFAULT_SLOPE,
    GAT_SLOPE,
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
from citebench.kit.graph.schema import CITERS, PAPER, REFERENCES
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block
from citebench_h2cgl.hierarchy import Hierarchy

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

    def gather(self, block: Block, papers: Tensor, itself: Tensor, counts: Ints) -> Tensor:
        """The input of `gin`, which the caller applies together with a paper's other GINs.

        `papers` and `counts` are of the input of the `block`, and `itself` is of its output.
        """
        edges, compared = block.edges[CITERS], self.compare(papers)
        keys = lookup(self.sinusoid, np.minimum(counts, MAX_COUNT)).add_(compared)
        queries = spread(block, PAPER, compared)
        scores = ops.additive_scores(edges, keys, queries, self.w.weight, DEFAULT_SLOPE)
        return ops.aggregate(edges, papers, ops.softmax(edges, scores), itself)


class RGAT(nn.Module):
    """A snapshot's attention to its papers, shaped by their roles and the target's age.

        e_j   = a . lrelu(W_src h_j + W_dst h_s + role_j + age)
        out_s = W_out lrelu(sum_j softmax_j(e_j) W_src h_j)

    It has this `width` and so many `heads`.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.paper, self.snapshot = attention_map(width), attention_map(width)
        self.out = nn.Linear(width, width)
        self.a = attention_vector(width, heads)
        self.ages = nn.Parameter(torch.randn(AGE_CLASSES, width))
        self.roles = nn.Parameter(torch.randn(len(Role), width))

    def forward(
        self, hierarchy: Hierarchy, block: Block | None, papers: Tensor, state: Tensor
    ) -> Tensor:
        """The next `state` of the snapshots of a `hierarchy`, from the states of its `papers`.

        Those are the input of the `block`, if this layer has one.
        """
        edges, values = hierarchy.readout, self.paper(papers)
        values = spread(block, PAPER, values) if block else values
        roles = role_flags(state.device) @ self.roles
        keys = ops.aggregate(Edges.one_each(edges.data, len(roles)), roles, base=values)
        queries = self.snapshot(state) + lookup(self.ages, hierarchy.ages)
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

    def forward(self, hierarchy: Hierarchy, block: Block, nodes: States, state: Tensor) -> States:
        """The new `nodes` of a `block` of a `hierarchy`, whose snapshots have this `state`."""
        papers = nodes[PAPER]
        itself = spread(block, PAPER, papers)
        counts = hierarchy.counts[0 if block.copies else 1]
        heard = (
            self.citers.gather(block, papers, itself, counts),
            ops.aggregate(block.edges[REFERENCES], papers, base=itself),
            ops.aggregate(hierarchy.owners, state, base=itself),
        )
        paper_terms = summed((self.citers.gin, self.references, self.snapshot), heard)
        updated = self.metadata(block, nodes, paper_terms)
        return {kind: leaky_relu(states, inplace=True) for kind, states in updated.items()}


class SnapshotGINs(nn.Module):
    """Weighted GINs of this `width` that carry earlier snapshots forward, and later ones back."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = mlp(width, width), mlp(width, width)

    def forward(self, citations: Tensor, states: Tensor) -> Tensor:
        """The new `states`, of the shape (targets, snapshots, width), given their `citations`."""
        itself = torch.eye(citations.shape[1], device=states.device)
        terms = []
        for gin, counts in (
            (self.forwards, citations + itself),
            (self.backwards, citations.mT + itself),
        ):
            terms.append(gin(states + counts / counts.sum(2, keepdim=True) @ states))
        return leaky_relu(terms[0] + terms[1])
