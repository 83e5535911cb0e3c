"""PyTorch Geometric's HGT layer on a `Block`, computed only for the block's own nodes."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear
from torch_geometric.nn import HGTConv

from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.layers import States, own
from citebench.kit.graph.schema import Relation, sender_kind
from citebench.kit.graph.snapshot import Block

# The thirds of a kind's one linear map, in `HGTConv`'s order.
_KEY, _QUERY, _VALUE = range(3)


class BlockHGT(nn.Module):
    """The layer of the Heterogeneous Graph Transformer (Hu et al., 2020).

    It has this `width` and so many `heads`, and updates the kinds at which the `relations` end.

    The weights and the result are those of `HGTConv`. But a relation's two matrices are applied at
    its receivers, which are far fewer than its senders, and no array of edges x width is made.
    """

    def __init__(self, relations: tuple[Relation, ...], width: int, heads: int) -> None:
        super().__init__()
        self.types = {relation: (sender_kind(relation), *relation) for relation in relations}
        ends = [kind for sender, _, receiver in self.types.values() for kind in (sender, receiver)]
        self.kinds = list(dict.fromkeys(ends))
        self.conv = HGTConv(width, width, (self.kinds, list(self.types.values())), heads)

    def forward(self, block: Block, nodes: States) -> States:
        """From the states of the input `nodes` of a `block` to those of its own nodes."""
        senders = dict.fromkeys(map(sender_kind, self.types))
        keys = {kind: self._map(kind, _KEY, nodes[kind]) for kind in senders}
        values = {kind: self._map(kind, _VALUE, nodes[kind]) for kind in senders}
        updated = {}
        for kind in dict.fromkeys(receiver for _, receiver in self.types):
            itself = own(block, kind, nodes[kind])
            heard = self._attend(block, kind, self._map(kind, _QUERY, itself), keys, values)
            share = self.conv.skip[kind].sigmoid()
            updated[kind] = share * self.conv.out_lin.lins[kind](gelu(heard)) + (1 - share) * itself
        return updated

    def _attend(
        self, block: Block, kind: str, queries: Tensor, keys: States, values: States
    ) -> Tensor:
        """What the nodes of a `kind` hear, with one softmax over the edges of all relations."""
        relations = [relation for relation in self.types if relation[1] == kind]
        links = [block.edges[relation] for relation in relations]
        heads = self.conv.heads
        scores = []
        for relation, edges in zip(relations, links, strict=True):
            turned = _per_head(queries, self._matrices(self.conv.k_rel, relation).mT)
            prior = self.conv.p_rel["__".join(self.types[relation])]
            products = ops.dot_scores(edges, keys[sender_kind(relation)], turned, heads)
            scores.append(products * (prior / math.sqrt(queries.shape[1] // heads)))
        heard = [
            _per_head(
                ops.aggregate(edges, values[sender_kind(relation)], weights),
                self._matrices(self.conv.v_rel, relation),
            )
            for relation, edges, weights in zip(
                relations, links, _joint_softmax(links, scores), strict=True
            )
        ]
        return torch.stack(heard).sum(0)

    def _map(self, kind: str, third: int, states: Tensor) -> Tensor:
        layer = self.conv.kqv_lin.lins[kind]
        return linear(states, layer.weight.chunk(3)[third], layer.bias.chunk(3)[third])

    def _matrices(self, layer: nn.Module, relation: Relation) -> Tensor:
        """A relation's matrix for each head. Shape: (heads, channels, channels)."""
        number = self.conv.edge_types_map[self.types[relation]]
        return layer.get_parameter("weight")[number :: len(self.types)]


def _per_head(states: Tensor, matrices: Tensor) -> Tensor:
    by_head = states.unflatten(1, matrices.shape[:2])
    return torch.einsum("nhc,hcd->nhd", by_head, matrices).flatten(1)


def _joint_softmax(links: list[Edges], scores: list[Tensor]) -> tuple[Tensor, ...]:
    """The softmax of the `scores` over each receiver's edges in all the `links`."""
    order = np.argsort(np.concatenate([edges.dst for edges in links]), kind="stable")
    ptr = np.stack([edges.ptr for edges in links]).sum(axis=0).astype(np.int32)
    joined = Edges(ptr, order.astype(np.int32), len(order))
    weights = ops.softmax(joined, ops.lookup(torch.cat(scores), order))
    return ops.lookup(weights, np.argsort(order)).split([len(edges.src) for edges in links])
