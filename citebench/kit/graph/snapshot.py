"""One year of a batch, laid out for a network: only the nodes and edges that reach a readout."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from citebench.data.corpus import Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.schema import CITERS, PAPER, REFERENCES, Relation, sender_kind
from citebench.kit.graph.selection import Role, Selection
from citebench.kit.graph.timeline import YearGraph

# Every node of a subgraph is at most this many steps from a paper that is read out.
_REACH = 2


@dataclass(frozen=True)
class Block:
    """The messages of one layer.

    Attributes
    ----------
    edges
        The edges of each relation, from the layer's input rows.
    own
        For each kind, how many leading input rows the layer updates.
    copies
        Set where the input has a row for each distinct node, and the output one for each of its
        copies in the subgraphs. Relations from metadata then end at the distinct papers, since all
        copies would hear the same. The others end at the copies.
    """

    edges: dict[Relation, Edges]
    own: dict[str, int]
    copies: dict[str, Edges] = field(default_factory=dict)


@dataclass(frozen=True)
class Snapshot:
    """What a network reads of one year.

    Attributes
    ----------
    graph
        The year's whole graph.
    inputs
        The input nodes of each kind, by their numbers in that graph.
    blocks
        One for each layer.
    readout
        From the last layer's papers, which lead those of every layer, to the targets. Its values
        are `Role`s.
    papers
        The corpus row of each paper after the first layer.
    owners
        The target whose subgraph holds each of those papers; empty where targets share one graph.
    """

    graph: YearGraph
    inputs: dict[str, Ints]
    blocks: list[Block]
    readout: Edges
    papers: Ints
    owners: Ints

    def without(self, dropped: NDArray[np.bool_]) -> "Snapshot":
        """A shared graph in which some input papers send nothing, but a target to its readout.

        `dropped` marks them. Shape: (input papers,).
        """

        def thinned(block: Block) -> Block:
            from_papers = {
                relation: edges.keep(~dropped[edges.src])
                for relation, edges in block.edges.items()
                if sender_kind(relation) == PAPER
            }
            return replace(block, edges=block.edges | from_papers)

        is_read = ~dropped[self.readout.src] | (self.readout.values == Role.TARGET)
        blocks = [thinned(block) for block in self.blocks]
        return replace(self, blocks=blocks, readout=self.readout.keep(is_read))


def separate_subgraphs(selection: Selection, layers: int, *, read_all: bool = False) -> Snapshot:
    """A subgraph for each target of a `selection`: its papers, their metadata and all their edges.

    It is laid out for so many `layers`. With `read_all`, papers without a role are read out too.
    """
    graph, members = selection.graph, selection.members
    is_read = (selection.roles != 0) | read_all
    order = np.argsort(~is_read, kind="stable")
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    papers, owners = members.src[order], members.dst[order]
    read = int(is_read.sum())

    references = selection.citations().take(order)
    references = references.with_senders(position[references.src], len(papers))
    edges = {REFERENCES: references, CITERS: references.reverse()}
    nodes: dict[str, Ints] = {PAPER: papers}
    # How many nodes of each kind are at most 0, 1 and 2 steps from a readout.
    within = {PAPER: (read, len(papers), len(papers))}
    for kind in graph.schema.metadata:
        links = graph.edges[kind, PAPER].take(papers)
        numbers, firsts = number_distinct(
            owners[links.dst].astype(np.int64) * links.senders + links.src
        )
        nodes[kind] = links.src[firsts]
        edges[kind, PAPER] = links.with_senders(numbers, len(firsts))
        edges[PAPER, kind] = edges[kind, PAPER].reverse()
        within[kind] = (0, int(np.searchsorted(firsts, links.ptr[read])), len(firsts))

    blocks = []
    for steps in reversed(range(layers)):
        own = {kind: sizes[min(steps, _REACH)] for kind, sizes in within.items()}
        heard = {kind: sizes[min(steps + 1, _REACH)] for kind, sizes in within.items()}
        heads = {
            relation: edges[relation].head(own[relation[1]], heard[sender_kind(relation)])
            for relation in edges
        }
        blocks.append(Block(heads, own))
    inputs, blocks[0] = _share_inputs(nodes, edges, blocks[0])
    readout = members.with_senders(position, read).keep(is_read)
    return Snapshot(graph, inputs, blocks, readout, papers, owners)


def _share_inputs(
    nodes: dict[str, Ints], edges: dict[Relation, Edges], first: Block
) -> tuple[dict[str, Ints], Block]:
    """Before the first layer all copies of a node are equal, so its maps are computed only once."""
    numbered = {kind: number_distinct(rows) for kind, rows in nodes.items()}
    own = {
        kind: int(np.searchsorted(firsts, first.own[kind]))
        for kind, (_, firsts) in numbered.items()
    }
    shared = {}
    for relation, links in first.edges.items():
        if sender_kind(relation) != PAPER:
            links = edges[relation].take(numbered[PAPER][1][: own[PAPER]])
        numbers, firsts = numbered[sender_kind(relation)]
        shared[relation] = links.with_senders(numbers[links.src], len(firsts))
    copies = {
        kind: Edges.one_each(numbered[kind][0][: first.own[kind]], own[kind]) for kind in nodes
    }
    return {kind: nodes[kind][numbered[kind][1]] for kind in nodes}, Block(shared, own, copies)
