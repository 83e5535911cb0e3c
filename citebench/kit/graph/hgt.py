"""PyTorch Geometric's HGT layer on a `Block`."""

from torch import nn
from torch_geometric.nn import HGTConv

from citebench.kit.graph.layers import States, own
from citebench.kit.graph.ops import edge_index
from citebench.kit.graph.schema import PAPER, Relation, sender_kind
from citebench.kit.graph.snapshot import Block


class BlockHGT(nn.Module):
    """The layer of the Heterogeneous Graph Transformer (Hu et al., 2020).

    It has this `width` and so many `heads`, and updates the kinds at which the `relations` end.
    """

    def __init__(self, relations: tuple[Relation, ...], width: int, heads: int) -> None:
        super().__init__()
        self.types = {relation: (sender_kind(relation), *relation) for relation in relations}
        ends = [kind for sender, _, receiver in self.types.values() for kind in (sender, receiver)]
        self.kinds = list(dict.fromkeys(ends))
        self.conv = HGTConv(width, width, (self.kinds, list(self.types.values())), heads)

    def forward(self, block: Block, nodes: States) -> States:
        """From the states of the input `nodes` of a `block` to those of its own nodes."""
        links = {
            name: edge_index(block.edges[relation], nodes[PAPER].device)
            for relation, name in self.types.items()
        }
        updated = self.conv({kind: nodes[kind] for kind in self.kinds}, links)
        return {kind: own(block, kind, states) for kind, states in updated.items()}
