"""Neighbourhoods in a graph that many targets share."""

from collections.abc import Mapping

import numpy as np

from citebench.data.corpus import Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.selection import Selection
from citebench.kit.graph.snapshot import RELATIONS, Block, Snapshot
from citebench.kit.graph.timeline import PAPER, Relation, sender_kind


def neighbourhood(
    graph: Mapping[Relation, Edges], papers: Ints, layers: int, fanout: int
) -> tuple[dict[str, Ints], list[Block]]:
    """The nodes that reach some distinct papers in `layers` steps, those papers first, and a block for each layer.

    A node hears from its first `fanout` neighbours in each relation, whatever else is in the batch.
    """
    nodes = {receiver: papers[:0] for _, receiver in graph} | {PAPER: papers}
    blocks: list[Block] = []
    for _ in range(layers):
        own = {kind: len(rows) for kind, rows in nodes.items()}
        edges = {
            relation: links.take(nodes[relation[1]], fanout) for relation, links in graph.items()
        }
        for kind, known in nodes.items():
            sent = [relation for relation in edges if sender_kind(relation) == kind]
            joined = np.concatenate([known, *(edges[relation].src for relation in sent)])
            numbers, firsts = number_distinct(joined)
            nodes[kind], start = joined[firsts], len(known)
            for relation in sent:
                stop = start + len(edges[relation].src)
                edges[relation], start = (
                    edges[relation].with_senders(numbers[start:stop], len(firsts)),
                    stop,
                )
        blocks.insert(0, Block(edges, own))
    return nodes, blocks


def shared_graph(
    selection: Selection, layers: int, fanout: int, relations: tuple[Relation, ...] = RELATIONS
) -> Snapshot:
    """One graph for all targets: the selected papers and their `neighbourhood`."""
    graph, members = selection.graph, selection.members
    numbers, firsts = number_distinct(members.src)
    edges = {relation: graph.edges[relation] for relation in relations}
    nodes, blocks = neighbourhood(edges, members.src[firsts], layers, fanout)
    return Snapshot(
        graph,
        nodes,
        blocks,
        members.with_senders(numbers, len(firsts)),
        nodes[PAPER],
        members.src[:0],
    )
