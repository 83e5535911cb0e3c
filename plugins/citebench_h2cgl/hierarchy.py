"""The hierarchical graph of each target: its snapshots, their views, and the links among them."""

from dataclasses import dataclass

import numpy as np

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.layers import age_classes
from citebench.kit.graph.model import History, Selections
from citebench.kit.graph.schema import PAPER
from citebench.kit.graph.selection import Selection
from citebench.kit.graph.snapshot import Block, Snapshot

_HASH_BITS = 64
_MANTISSA_BITS = 53
_YEAR_BITS = 16


@dataclass(frozen=True)
class Hierarchy:
    """All snapshots of some targets as one graph, since they share their weights.

    Its snapshot nodes are numbered by position, then by target, over the positions in `snapshots`.

    Attributes
    ----------
    history, snapshots
        The targets with their snapshots, and those of the snapshots that exist, by position.
    citations
        At `[target, k, k']`, the citations from the papers new at position k to those that were
        new at k'.
    blocks
        For each layer, the blocks of all positions, side by side.
    ages
        The class of the target's age, for each snapshot node.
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
        """The snapshots of a `history` as one graph, with the `citations` among them."""
        snapshots = {position: one for position, one in enumerate(history.snapshots) if one}
        each = list(snapshots.values())
        layers = zip(*(snapshot.blocks for snapshot in each), strict=True)
        blocks = [_side_by_side(layer) for layer in layers]
        readout = Edges.side_by_side([snapshot.readout for snapshot in each])
        ages = np.concatenate([age_classes(snapshot, history.targets) for snapshot in each])
        counts = (
            np.concatenate([snapshot.graph.counts[snapshot.inputs[PAPER]] for snapshot in each]),
            np.concatenate([snapshot.graph.counts[snapshot.papers] for snapshot in each]),
        )
        # Every paper is read out, in order, so the receiver of edge j is the snapshot of paper j.
        owners = Edges.one_each(readout.dst, len(ages))
        return cls(history, citations, snapshots, blocks, readout, owners, ages, counts)


def _side_by_side(blocks: tuple[Block, ...]) -> Block:
    first = blocks[0]
    return Block(
        {name: Edges.side_by_side([each.edges[name] for each in blocks]) for name in first.edges},
        {kind: sum(each.own[kind] for each in blocks) for kind in first.own},
        {kind: Edges.side_by_side([each.copies[kind] for each in blocks]) for kind in first.copies},
    )


def snapshot_citations(selections: Selections, targets: int) -> Floats:
    """The `citations` of a `Hierarchy`, from the intact `selections` of so many `targets`."""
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
    """A uniform number for each member of a `selection`, hashed from its year and paper.

    The hash also takes the `seed` and the view, which `view_keys` names for each receiver.
    Views are drawn once and reused in every epoch; hashing gives that without storing any.
    """
    members = selection.members
    state: Ints = np.full(len(members.src), seed << _YEAR_BITS | selection.graph.year, np.uint64)
    for values in (view_keys[members.dst], members.src):
        state = _mix(_mix(state) ^ values.astype(np.uint64))
    return (state >> (_HASH_BITS - _MANTISSA_BITS)) / 2.0**_MANTISSA_BITS


def _mix(state: Ints) -> Ints:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * np.uint64(factor)
    return state ^ state >> 31
