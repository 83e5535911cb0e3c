"""The hierarchical graph of each target: its snapshots, their views, and the links among them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.layers import age_classes
from citebench.kit.graph.model import History, Selections
from citebench.kit.graph.schema import PAPER
from citebench.kit.graph.selection import Selection
from citebench.kit.graph.snapshot import Block
from citebench_h2cgl.hashing import mix
from citebench_h2cgl.inputs import Inputs
from citebench_h2cgl.sharing import Layout, lay_out

SNAPSHOT = "snapshot"
_HASH_BITS = 64
_MANTISSA_BITS = 53
_YEAR_BITS = 16


@dataclass(frozen=True)
class Hierarchy:
    """All snapshots of some targets as one graph, since they share their weights.

    Only snapshots that exist have a node. Those are numbered by position, then by target.

    Attributes
    ----------
    history
        The targets with their snapshots.
    wanted
        For each row that the encoder returns, its target's place in the `history`.
    positions, year_vectors
        The positions at which any snapshot exists, and the vector of the year of each.
    inputs
        The input nodes of each kind but snapshots.
    layouts
        The rows and the edges of each layer.
    readout
        From the papers to their snapshot node.
    starts, pooling
        To the snapshot nodes from their positions, and from them to their targets.
    forwards, backwards
        From a target's earlier snapshot nodes to its later ones, and back, with weights as values.
    ages
        The class of the target's age, for each snapshot node.
    """

    history: History
    wanted: Ints
    positions: list[int]
    year_vectors: Floats
    inputs: dict[str, Inputs]
    layouts: list[Layout]
    readout: Edges
    starts: Edges
    pooling: Edges
    forwards: Edges
    backwards: Edges
    ages: Ints

    @classmethod
    def join(cls, history: History, citations: Floats, wanted: Ints) -> Self:
        """The snapshots of a `history` as one graph, from which the rows `wanted` are encoded.

        `citations` are those among the snapshots, as `snapshot_citations` counts them.
        """
        positions = [position for position, one in enumerate(history.snapshots) if one]
        each = [snapshot for snapshot in history.snapshots if snapshot]
        exists = np.stack([snapshot.readout.degrees > 0 for snapshot in each])
        homes, targets = np.nonzero(exists)
        readouts = Edges.side_by_side([snapshot.readout for snapshot in each])
        readout = readouts.take(np.flatnonzero(exists))
        inputs = {kind: Inputs.of(kind, each) for kind in each[0].inputs}

        # Every paper is read out, in order, so the receiver of edge j is the snapshot of paper j.
        owners = Edges.one_each(readout.dst, len(homes))
        # The snapshot nodes of a position start equal, so at first a paper hears its position.
        first_owners = Edges.one_each(inputs[PAPER].homes, len(each))
        layers = zip(*(snapshot.blocks for snapshot in each), strict=True)
        blocks = [
            _side_by_side(layer, owners if depth else first_owners)
            for depth, layer in enumerate(layers)
        ]
        among = citations[:, positions][:, :, positions]
        counts = [snapshot.graph.counts[snapshot.inputs[PAPER]] for snapshot in each]
        return cls(
            history=history,
            wanted=wanted,
            positions=positions,
            year_vectors=np.concatenate([snapshot.graph.year_vector() for snapshot in each]),
            inputs=inputs,
            layouts=lay_out(blocks, np.concatenate(counts)),
            readout=readout,
            starts=Edges.one_each(homes, len(each)),
            pooling=Edges.one_each(targets, len(history.targets)).reverse(),
            forwards=_snapshot_links(among, exists),
            backwards=_snapshot_links(among.swapaxes(1, 2), exists),
            ages=np.stack([age_classes(snapshot, history.targets) for snapshot in each])[exists],
        )


def _side_by_side(blocks: tuple[Block, ...], owners: Edges) -> Block:
    first = blocks[0]
    edges = {name: Edges.side_by_side([one.edges[name] for one in blocks]) for name in first.edges}
    return Block(
        edges | {(SNAPSHOT, PAPER): owners},
        {kind: sum(each.own[kind] for each in blocks) for kind in first.own},
        {kind: Edges.side_by_side([each.copies[kind] for each in blocks]) for kind in first.copies},
    )


def _snapshot_links(citations: Floats, exists: NDArray[np.bool_]) -> Edges:
    """Edges among the snapshot nodes. Their weights are `citations` + I, with rows that sum to 1.

    `exists` has the shape (positions, targets).
    """
    homes, targets = np.nonzero(exists)
    counts = citations[targets, homes] + np.eye(len(exists), dtype=np.float32)[homes]
    weights = counts / counts.sum(axis=1, keepdims=True)
    receivers, sender_homes = np.nonzero(weights)
    numbers = np.cumsum(exists, dtype=np.int32).reshape(exists.shape) - 1
    ptr = np.searchsorted(receivers, np.arange(len(homes) + 1)).astype(np.int32)
    src = numbers[sender_homes, targets[receivers]]
    return Edges(ptr, src, len(homes), weights[receivers, sender_homes, None])


def snapshot_citations(selections: Selections, targets: int) -> Floats:
    """The citations among the snapshots of so many `targets`, from their intact `selections`.

    At `[target, k, k']` are those from the papers new at position k to those that were new at k'.
    """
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
        state = mix(mix(state) ^ values.astype(np.uint64))
    return (state >> (_HASH_BITS - _MANTISSA_BITS)) / 2.0**_MANTISSA_BITS
