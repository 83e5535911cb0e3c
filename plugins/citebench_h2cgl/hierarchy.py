"""The hierarchical graph of each target: its snapshots, their augmented views, and the links between them."""

from dataclasses import dataclass

import numpy as np

from citebench import Floats, Ints
from citebench.kit.graph.edges import number_distinct
from citebench.kit.graph.model import History
from citebench.kit.graph.selection import Selection


@dataclass(frozen=True)
class Hierarchy:
    """`citations[g, k, k']` counts citations from the papers new in snapshot k to those that were new in k'."""

    history: History
    citations: Floats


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
    state = np.full(len(members.src), seed << 16 | selection.graph.year, np.uint64)
    for values in (view_keys[members.dst], members.src):
        state = _mix(_mix(state) ^ values.astype(np.uint64))
    return (state >> 11) / 2.0**53


def _mix(state: Ints) -> Ints:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * np.uint64(factor)
    return state ^ state >> 31
