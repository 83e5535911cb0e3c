"""CompGAT, the snapshot readout and the mixer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, linear

from citebench import Ints
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.layers import (
    AGE_CLASSES,
    attention_map,
    attention_vector,
    lookup,
    own,
    role_flags,
    spread,
)
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import PAPER, REFERENCES, Relation


class CompGAT(nn.Module):
    """Equation 3: attention over one direction of citations, mixed with co-citation strength.

        e_ij     = a . lrelu(W_left h_i + W_right h_j)
        alpha_ij = co_weight softmax_j(c_ij) + (1 - co_weight) softmax_j(e_ij)
        out_i    = lrelu(LayerNorm(h_i + sum_j alpha_ij W_c [W_left h_i ; W_right h_j]))

    Without `compare`, it is GATv2: the message is `W_right h_j`, and strengths are not used.
    """

    def __init__(
        self, relation: Relation, width: int, heads: int, co_weight: float, *, compare: bool
    ) -> None:
        super().__init__()
        self.relation, self.co_weight = relation, co_weight if compare else 0.0
        self.left, self.right, self.a = (
            attention_map(width),
            attention_map(width),
            attention_vector(width, heads),
        )
        self.compare = nn.Linear(2 * width, width) if compare else None
        self.norm = nn.LayerNorm(width)

    def forward(self, block: Block, papers: Tensor) -> Tensor:
        edges, receivers = block.edges[self.relation], own(block, PAPER, papers)
        right, left = self.right(papers), self.left(receivers)
        alpha = ops.softmax(
            edges, ops.additive_scores(edges, right, spread(block, PAPER, left), self.a, 0.2)
        )
        if self.co_weight:
            strengths = torch.from_numpy(
                edges.data[:, [0 if self.relation == REFERENCES else 1]]
            ).to(papers.device)
            alpha = alpha.lerp(ops.softmax(edges, strengths), self.co_weight)
        base = spread(block, PAPER, receivers)
        if self.compare:
            # The weights of a paper sum to 1, so W_c is applied to nodes, not edges, and the paper's own
            # half of it leaves the sum. A paper without neighbours gets no such term.
            own_half, other_half = self.compare.weight.chunk(2, dim=1)
            has_neighbour = torch.from_numpy(edges.degrees > 0).to(papers.device, torch.float32)[
                :, None
            ]
            base = base.addcmul(
                spread(block, PAPER, linear(left, own_half, self.compare.bias)), has_neighbour
            )
            right = linear(right, other_half)
        return leaky_relu(self.norm(ops.aggregate(edges, right, alpha, base)), inplace=True)


class Readout(nn.Module):
    """Equation 4: a snapshot attends to the target, its references and its citers.

    score_j = a . lrelu(W_s s + W_p h_j) + b . lrelu(age of the target + role of j)
    out     = s + W_out sum_j softmax_j(score) W_p h_j
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.paper, self.snapshot, self.out = (
            attention_map(width),
            attention_map(width),
            nn.Linear(width, width),
        )
        self.a, self.b = attention_vector(width, heads), attention_vector(width, heads)
        self.ages = nn.Parameter(torch.randn(AGE_CLASSES, width))
        self.roles = nn.Parameter(torch.randn(len(Role), width))

    def forward(self, edges: Edges, ages: Ints, papers: Tensor, state: Tensor) -> Tensor:
        flags = role_flags(state.device)
        flags = flags.maximum(flags[:, -1:])  # the target has all three
        # There are only 24 pairs of an age and a role, so their scores are a table.
        types = leaky_relu(self.ages[:, None] + flags @ self.roles).flatten(0, 1)
        type_scores = (types.unflatten(1, self.b.shape) * self.b).sum(-1)
        values = self.paper(papers[: edges.senders])
        scores = ops.additive_scores(edges, values, self.snapshot(state), self.a, 0.01)
        scores = scores + lookup(type_scores, ages[edges.dst] * len(flags) + edges.data)
        out: Tensor = state + self.out(ops.aggregate(edges, values, ops.softmax(edges, scores)))
        return out


class MeanReadout(nn.Module):
    """The ablation of `Readout`: a snapshot is the mean of its papers."""

    def forward(self, edges: Edges, ages: Ints, papers: Tensor, state: Tensor) -> Tensor:
        return ops.average(edges, papers[: edges.senders])


class Mixer(nn.Module):
    """`MLP([h_p ; s])`: tells every paper of a subgraph the state of its snapshot."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, owners: Ints, papers: Tensor, state: Tensor) -> Tensor:
        paper_half, state_half = self.hidden.weight.chunk(2, dim=1)
        told = Edges.one_each(owners[: len(papers)], len(state))
        hidden = ops.aggregate(
            told, linear(state, state_half, self.hidden.bias), base=linear(papers, paper_half)
        )
        out: Tensor = self.out(leaky_relu(hidden, inplace=True))
        return out
