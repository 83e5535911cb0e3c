"""CompGAT, the snapshot readout and the mixer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, linear

from citebench import Ints
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.layers import (
    AGE_CLASSES,
    DEFAULT_SLOPE,
    GAT_SLOPE,
    attention_map,
    attention_vector,
    lookup,
    own,
    role_flags,
    spread,
)
from citebench.kit.graph.schema import PAPER, REFERENCES, Relation
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block


class CompGAT(nn.Module):
    """Equation 3: attention over one direction of citations, mixed with co-citation strength.

        e_ij     = a . lrelu(W_left h_i + W_right h_j)
        alpha_ij = co_weight softmax_j(c_ij) + (1 - co_weight) softmax_j(e_ij)
        out_i    = lrelu(LayerNorm(h_i + sum_j alpha_ij W_c [W_left h_i ; W_right h_j]))

    The direction is that of the `relation`. The layer has this `width` and so many `heads`, and
    `co_weight` is the share of the strengths.

    Without `compare`, it is GATv2: the message is `W_right h_j`, and strengths are not used.
    """

    def __init__(
        self, relation: Relation, width: int, heads: int, co_weight: float, *, compare: bool
    ) -> None:
        super().__init__()
        self.relation = relation
        self.co_weight = co_weight if compare else 0.0
        self.left, self.right = attention_map(width), attention_map(width)
        self.a = attention_vector(width, heads)
        self.compare = nn.Linear(2 * width, width) if compare else None
        self.norm = nn.LayerNorm(width)

    def forward(self, block: Block, papers: Tensor) -> Tensor:
        """From the states of the input `papers` of a `block` to those of its output."""
        edges, receivers = block.edges[self.relation], own(block, PAPER, papers)
        right, left = self.right(papers), self.left(receivers)
        scores = ops.additive_scores(edges, right, spread(block, PAPER, left), self.a, GAT_SLOPE)
        alpha = ops.softmax(edges, scores)
        if self.co_weight:
            column = 0 if self.relation == REFERENCES else 1
            strengths = torch.from_numpy(edges.data[:, [column]]).to(papers.device)
            alpha = alpha.lerp(ops.softmax(edges, strengths), self.co_weight)
        base = spread(block, PAPER, receivers)
        if self.compare:
            # The weights of a paper sum to 1, so W_c is applied to nodes, not edges, and the
            # paper's own half of it leaves the sum. A paper without neighbours gets no such term.
            own_half, other_half = self.compare.weight.chunk(2, dim=1)
            has_neighbour = torch.from_numpy(edges.degrees > 0).to(papers.device, torch.float32)
            own_term = spread(block, PAPER, linear(left, own_half, self.compare.bias))
            base = base.addcmul(own_term, has_neighbour[:, None])
            right = linear(right, other_half)
        return leaky_relu(self.norm(ops.aggregate(edges, right, alpha, base)), inplace=True)


class Readout(nn.Module):
    """Equation 4: a snapshot attends to the target, its references and its citers.

        score_j = a . lrelu(W_s s + W_p h_j) + b . lrelu(age of the target + role of j)
        out     = s + W_out sum_j softmax_j(score) W_p h_j

    It has this `width` and so many `heads`.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.paper, self.snapshot = attention_map(width), attention_map(width)
        self.out = nn.Linear(width, width)
        self.a, self.b = attention_vector(width, heads), attention_vector(width, heads)
        self.ages = nn.Parameter(torch.randn(AGE_CLASSES, width))
        self.roles = nn.Parameter(torch.randn(len(Role), width))

    def forward(self, edges: Edges, ages: Ints, papers: Tensor, state: Tensor) -> Tensor:
        """The next `state` of snapshots of these `ages`, from the `papers` along the `edges`."""
        flags = role_flags(state.device)
        flags = flags.maximum(flags[:, -1:])  # the target has all three
        # There are only 24 pairs of an age and a role, so their scores are a table.
        types = leaky_relu(self.ages[:, None] + flags @ self.roles).flatten(0, 1)
        type_scores = (types.unflatten(1, self.b.shape) * self.b).sum(-1)
        values = self.paper(papers[: edges.senders])
        scores = ops.additive_scores(edges, values, self.snapshot(state), self.a, DEFAULT_SLOPE)
        scores = scores + lookup(type_scores, ages[edges.dst] * len(flags) + edges.data)
        out: Tensor = state + self.out(ops.aggregate(edges, values, ops.softmax(edges, scores)))
        return out


class MeanReadout(nn.Module):
    """The ablation of `Readout`: a snapshot is the mean of its papers."""

    def forward(self, edges: Edges, ages: Ints, papers: Tensor, state: Tensor) -> Tensor:
        """The mean of the `papers` along the `edges`. The `ages` and `state` play no part."""
        return ops.average(edges, papers[: edges.senders])


class Mixer(nn.Module):
    """`MLP([h_p ; s])`: tells every paper of a subgraph its snapshot's state. Both have `width`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, owners: Ints, papers: Tensor, state: Tensor) -> Tensor:
        """The new states of the `papers`, each given the row of `state` that `owners` names."""
        paper_half, state_half = self.hidden.weight.chunk(2, dim=1)
        told = Edges.one_each(owners[: len(papers)], len(state))
        hidden = ops.aggregate(
            told, linear(state, state_half, self.hidden.bias), base=linear(papers, paper_half)
        )
        out: Tensor = self.out(leaky_relu(hidden, inplace=True))
        return out
