"""The layers inside a snapshot. Each is built for one position, and runs once it is stacked."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.groups import Rows
from citebench.kit.graph.layers import (
    AGE_CLASSES,
    DEFAULT_SLOPE,
    GAT_SLOPE,
    MetadataGINs,
    States,
    attention_map,
    attention_vector,
    role_flags,
)
from citebench.kit.graph.schema import DEFAULT_SCHEMA, PAPER, REFERENCES, Relation
from citebench.kit.graph.selection import Role
from citebench_dppdcc.window import Citations, Messages, Window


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

    def forward(self, citations: Citations, papers: Tensor, itself: Tensor) -> Tensor:
        """The sum that `finish` takes, from the input `papers` along their `citations`.

        `itself` has the input state of each paper of the output.
        """
        senders, receivers, hearers = citations.senders, citations.receivers, citations.hearers
        edges = citations.edges
        right = senders.map(self.right, papers)
        left = receivers.map(self.left, papers)
        positions = senders.alone.groups, hearers.groups
        scores = ops.additive_scores(edges, right, hearers.of(left), self.a, GAT_SLOPE, positions)
        alpha = ops.softmax(edges, scores)
        if self.co_weight:
            column = 0 if self.relation == REFERENCES else 1
            strengths = torch.from_numpy(edges.data[:, column, None]).to(papers.device)
            alpha = alpha.lerp(ops.softmax(edges, strengths), self.co_weight)
        own_term = None
        if self.compare:
            # The weights of a paper sum to 1, so W_c is applied to nodes, not edges, and the
            # paper's own half of it leaves the sum.
            own_half, other_half = self.compare.weight.chunk(2, dim=-1)
            own_term = hearers.of(
                receivers.alone.linear(
                    left, own_half, self.compare.bias, receivers.alone.from_groups
                )
            )
            right = senders.alone.linear(right, other_half)
        heard = ops.aggregate(edges, right, alpha, own_term)
        return ops.aggregate(citations.to_output, heard, base=itself)

    def finish(self, sums: Tensor, outputs: Rows, base: Tensor) -> Tensor:
        """`base` plus the norm and the activation of the `sums`, whose rows are the `outputs`."""
        gain, bias, positions = self.norm.weight, self.norm.bias, outputs.alone.groups
        return ops.norm_and_activate(sums, gain, bias, positions, DEFAULT_SLOPE, base)


class MetadataUpdate(MetadataGINs):
    """GINs of this `width` between papers and their metadata: `MLP(h_i + sum_j h_j)`.

    A `last` layer updates no metadata, since nothing would read it. The `averaged` kinds of node
    take the mean of their papers, not the sum.
    """

    def __init__(self, width: int, *, last: bool, averaged: tuple[str, ...]) -> None:
        super().__init__(width, DEFAULT_SCHEMA.metadata, update_metadata=not last)
        self.averaged = averaged

    def forward(self, messages: Messages, nodes: States, own_papers: Tensor) -> States:
        """From the input `nodes` of some `messages` to the output's, as far as metadata goes.

        `own_papers` are the input papers that the layer updates.
        """
        rows = messages.own[PAPER].alone
        # The sum starts from the three biases, and each GIN's second map adds to it.
        total = torch.stack([gin[-1].bias for gin in self.to_paper.values()]).sum(0)
        from_total: Edges | None = rows.from_groups
        for kind, gin in self.to_paper.items():
            heard = ops.aggregate(messages.edges[kind, PAPER], nodes[kind], base=own_papers)
            hidden = rows.map(gin[0], heard, DEFAULT_SLOPE)
            total = rows.linear(hidden, gin[-1].weight, total, from_total)
            from_total = None
        updated = {PAPER: messages.outputs[PAPER].of(total)}
        for kind, gin in self.from_paper.items():
            pool = ops.average if kind in self.averaged else ops.aggregate
            outputs = messages.outputs[kind]
            itself = outputs.of(messages.own[kind].of(nodes[kind]))
            heard = pool(messages.edges[PAPER, kind], nodes[PAPER], base=itself)
            updated[kind] = outputs.alone.map(
                gin[-1], outputs.alone.map(gin[0], heard, DEFAULT_SLOPE)
            )
        return updated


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

    def forward(self, window: Window, read: Rows, papers: Tensor, state: Tensor) -> Tensor:
        """The next `state` of the snapshots of a `window`, from the `papers` that are `read`."""
        edges, states = window.readout, window.states
        flags = role_flags(state.device)
        flags = flags.maximum(flags[:, -1:])  # the target has all three
        # A position has only 24 pairs of an age and a role, so their scores are a table.
        types = leaky_relu(self.ages[:, :, None] + (flags @ self.roles)[:, None]).flatten(1, 2)
        type_scores = (types.unflatten(2, self.b.shape[1:]) * self.b[:, None]).sum(-1).flatten(0, 1)
        first_rows = (states.groups * AGE_CLASSES + window.ages) * len(flags)
        values = read.map(self.paper, papers)
        queries = states.map(self.snapshot, state)
        positions = read.alone.groups, states.groups
        scores = ops.additive_scores(edges, values, queries, self.a, DEFAULT_SLOPE, positions)
        scores = scores + ops.lookup(type_scores, first_rows.repeat(edges.degrees) + edges.data)
        heard = ops.aggregate(edges, values, ops.softmax(edges, scores))
        return state + states.map(self.out, heard)


class MeanReadout(nn.Module):
    """The ablation of `Readout`: a snapshot is the mean of its papers."""

    def forward(self, window: Window, read: Rows, papers: Tensor, state: Tensor) -> Tensor:
        """The mean of the `papers` that are `read` in a `window`. The `state` plays no part."""
        return ops.average(window.readout, read.of(papers))


class Mixer(nn.Module):
    """`MLP([h_p ; s])`: tells every paper of a subgraph its snapshot's state. Both have `width`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, window: Window, messages: Messages, papers: Tensor, state: Tensor) -> Tensor:
        """The new states of the output `papers` of some `messages`, from a `window`'s `state`."""
        rows, states = messages.outputs[PAPER].alone, window.states
        paper_half, state_half = self.hidden.weight.chunk(2, dim=-1)
        told = states.linear(state, state_half, self.hidden.bias, states.from_groups)
        hidden = rows.linear(papers, paper_half, told, messages.owners, DEFAULT_SLOPE)
        return rows.map(self.out, hidden)
