"""PyTorch Geometric's HGT layer on a `Block`."""

from torch import nn
from torch_geometric.nn import HGTConv

from citebench.kit.graph.layers import States, own
from citebench.kit.graph.ops import edge_index
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import PAPER, Relation, sender_kind


class BlockHGT(nn.Module):
    """The Heterogeneous Graph Transformer layer (Hu et al., 2020). It updates the kinds at which `relations` end."""

    def __init__(self, relations: tuple[Relation, ...], width: int, heads: int) -> None:
        super().__init__()
        self.types = {relation: (sender_kind(relation), *relation) for relation in relations}
        self.kinds = list(
            dict.fromkeys(
                kind for sender, _, receiver in self.types.values() for kind in (sender, receiver)
            )
        )
        self.conv = HGTConv(width, width, (self.kinds, list(self.types.values())), heads)

    def forward(self, block: Block, nodes: States) -> States:
        links = {
            name: edge_index(block.edges[relation], nodes[PAPER].device)
            for relation, name in self.types.items()
        }
        updated = self.conv({kind: nodes[kind] for kind in self.kinds}, links)
        return {kind: own(block, kind, states) for kind, states in updated.items()}
