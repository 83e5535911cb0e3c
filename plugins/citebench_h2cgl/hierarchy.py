"""The hierarchical graph of each target: its snapshots, their augmented views, and the links between them."""

from dataclasses import dataclass

import numpy as np

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.layers import age_classes
from citebench.kit.graph.model import History
from citebench.kit.graph.selection import Selection
from citebench.kit.graph.snapshot import Block, Snapshot
from citebench.kit.graph.timeline import PAPER


@dataclass(frozen=True)
class Hierarchy:
    """All snapshots of some targets as one graph, since they share their weights.

    Its snapshot nodes are numbered by position, then by target, over the positions in `snapshots`.

    Attributes
    ----------
    citations
        At `[target, k, k']`, the citations from the papers new at position k to those that were new at k'.
    readout, owners
        From the papers to their snapshot node, and back.
    counts
        The citation counts of the input papers, and of the papers after the first layer.
    """

    history: History
    citations: Floats
    snapshots: dict[int, Snapshot]
    blocks: list[Block]
    readout: Edges
    owners: Edges
    ages: Ints
    counts: tuple[Ints, Ints]

    @classmethod
    def join(cls, history: History, citations: Floats) -> "Hierarchy":
        snapshots = {
            position: snapshot for position, snapshot in enumerate(history.snapshots) if snapshot
        }
        each = list(snapshots.values())
        blocks = [
            Block(
                {
                    relation: Edges.side_by_side([block.edges[relation] for block in layer])
                    for relation in layer[0].edges
                },
                {kind: sum(block.own[kind] for block in layer) for kind in layer[0].own},
                {
                    kind: Edges.side_by_side([block.copies[kind] for block in layer])
                    for kind in layer[0].copies
                },
            )
            for layer in zip(*(snapshot.blocks for snapshot in each), strict=True)
        ]
        readout = Edges.side_by_side([snapshot.readout for snapshot in each])
        ages = np.concatenate([age_classes(snapshot, history.targets) for snapshot in each])
        counts = (
            np.concatenate([snapshot.graph.counts[snapshot.inputs[PAPER]] for snapshot in each]),
            np.concatenate([snapshot.graph.counts[snapshot.papers] for snapshot in each]),
        )
        # Every paper is read out, in order, so the receiver of edge j is the snapshot of paper j.
        return cls(
            history,
            citations,
            snapshots,
            blocks,
            readout,
            Edges.one_each(readout.dst, len(ages)),
            ages,
            counts,
        )


def snapshot_citations(selections: list[Selection | None], targets: int) -> Floats:
    """The `citations` of a `Hierarchy`, from the intact snapshots."""
    size = len(selections)
    counts = np.zeros(targets * size * size)
    earlier_keys, earlier_first = np.empty(0, np.int64), np.empty(0, np.int64)
    for position, selection in enumerate(selections):
        if selection is None:
            continue
        owner = selection.members.dst.astype(np.int64)
        keys = selection.members.src.astype(np.int64) * targets + owner
        # The previous snapshot's keys are distinct, so they number themselves 0, 1, 2, ...
        found = number_distinct(np.concatenate([earlier_keys, keys]))[0][len(earlier_keys) :]
        is_new = found >= len(earlier_keys)
        first = np.full(len(keys), position)
        first[~is_new] = earlier_first[found[~is_new]]
        if position:
            links = selection.citations()
            citing = links.dst
            cells = (owner[citing] * size + position) * size + first[links.src]
            counts += np.bincount(cells[is_new[citing]], minlength=len(counts))
        earlier_keys, earlier_first = keys, first
    return counts.reshape(targets, size, size).astype(np.float32)


def fixed_draws(selection: Selection, view_keys: Ints, seed: int) -> Floats:
    """A uniform number for each member that depends only on its view, year and paper.

    Views are drawn once and reused in every epoch; hashing gives that without storing any.
    """
    members = selection.members
    state: Ints = np.full(len(members.src), seed << 16 | selection.graph.year, np.uint64)
    for values in (view_keys[members.dst], members.src):
        state = _mix(_mix(state) ^ values.astype(np.uint64))
    return (state >> 11) / 2.0**53


def _mix(state: Ints) -> Ints:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * np.uint64(factor)
    return state ^ state >> 31
