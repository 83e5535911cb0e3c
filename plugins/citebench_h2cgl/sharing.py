"""Finds the nodes whose states are bound to be equal, so that a layer computes each state once.

A paper stands in many subgraphs, and the two views of a subgraph differ in few papers. Copies that
are equal, and hear equal neighbours, stay equal: this is Weisfeiler and Leman's colour refinement.
A layer's input has a row for each such class of copies, and each GIN one for each distinct sum.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from citebench import Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.schema import PAPER, Relation, sender_kind
from citebench.kit.graph.snapshot import Block
from citebench_h2cgl.hashing import hashes, mix

# Where more of the rows are distinct, to copy their results would cost what sharing saves.
_MOST_DISTINCT_SHARE = 0.85


@dataclass(frozen=True)
class Route:
    """One relation in one layer. An `Edges` that would only keep each row in its place is None.

    Attributes
    ----------
    edges
        From the senders' rows to the distinct sums.
    own
        From the receivers' rows to those sums.
    results
        From those sums to the receivers' new rows. Routes that could have the same object do.
    """

    edges: Edges
    own: Edges | None = None
    results: Edges | None = None


@dataclass(frozen=True)
class Layout:
    """The rows of one layer.

    Attributes
    ----------
    routes
        The relations that update nodes. The last layer has none.
    copies
        From the input rows of papers to the papers of all subgraphs; None if those are the same.
    counts
        The citations of the paper in each input row.
    """

    routes: dict[Relation, Route]
    copies: Edges | None
    counts: Ints


@dataclass(frozen=True)
class _Classes:
    """The class of each item, numbered by first appearance, and the first item of each class."""

    numbers: Ints
    firsts: Ints

    @classmethod
    def among(cls, items: int, keys: Callable[[], Ints], at_least: int) -> "_Classes":
        """So many `items` by their `keys`, or each alone if that would share too little.

        The keys are not needed if it is known that `at_least` so many differ.
        """
        most = _MOST_DISTINCT_SHARE * items
        if at_least < most:
            numbers, firsts = number_distinct(keys())
            if len(firsts) < most:
                return cls(numbers, firsts)
        return cls(np.arange(items), np.arange(items))

    def __len__(self) -> int:
        return len(self.firsts)


class _Sums(NamedTuple):
    """A route's `edges` and `own`, and the number of the sum that each copy of a receiver hears."""

    edges: Edges
    own: Edges | None
    numbers: Ints


def lay_out(blocks: list[Block], counts: Ints) -> list[Layout]:
    """A layout for each of the `blocks`, and one for the readout after them.

    `counts` are the citations of the first block's input papers.
    """
    rows: dict[str, _Classes] = {}
    copies: Edges | None = blocks[0].copies[PAPER]
    copy_counts = counts[blocks[0].copies[PAPER].src]
    layouts = []
    for block in blocks:
        routes, rows = _refine(block, rows)
        layouts.append(Layout(routes, copies, counts))
        papers = rows[PAPER]
        copies, counts = _picking(papers.numbers, len(papers)), copy_counts[papers.firsts]
    return [*layouts, Layout({}, copies, counts)]


def _refine(
    block: Block, rows: dict[str, _Classes]
) -> tuple[dict[Relation, Route], dict[str, _Classes]]:
    """The routes of a `block` whose input nodes have these `rows`, and the rows of its output."""
    routes, new_rows = {}, {}
    for kind in block.own:
        sums = {
            relation: _distinct_sums(block, relation, rows)
            for relation in block.edges
            if relation[1] == kind
        }
        new_rows[kind] = _equal_in_all(list(sums.values()))
        known: dict[bytes, Edges | None] = {}
        for relation, (edges, own, numbers) in sums.items():
            picked = numbers[new_rows[kind].firsts].astype(np.int32)
            results = known.setdefault(picked.tobytes(), _picking(picked, edges.receivers))
            routes[relation] = Route(edges, own, results)
    return routes, new_rows


def _distinct_sums(block: Block, relation: Relation, rows: dict[str, _Classes]) -> _Sums:
    edges, sender, receiver = block.edges[relation], sender_kind(relation), relation[1]
    if sender in rows:
        edges = edges.with_senders(rows[sender].numbers[edges.src], len(rows[sender]))
    copies = block.copies.get(receiver)
    if copies and sender != PAPER:
        return _Sums(edges, None, copies.src)  # these edges end at the distinct papers already
    own = copies or Edges.one_each(rows[receiver].numbers[: edges.receivers], len(rows[receiver]))

    def keys() -> Ints:
        # A sum of hashes ignores the neighbours' order. Two that differ agree once in 2^64 times.
        running = np.zeros(len(edges.src) + 1, np.uint64)
        np.cumsum(hashes(np.arange(edges.senders))[edges.src], out=running[1:])
        return mix(np.diff(running[edges.ptr])) + own.src.astype(np.uint64)

    sums = _Classes.among(edges.receivers, keys, at_least=own.senders)
    distinct = edges.take(sums.firsts) if len(sums) < edges.receivers else edges
    return _Sums(distinct, _picking(own.src[sums.firsts], own.senders), sums.numbers)


def _equal_in_all(relations: list[_Sums]) -> _Classes:
    """The classes of the copies that hear the same sum in each of some `relations`."""
    copies = len(relations[0].numbers)

    def keys() -> Ints:
        state: Ints = np.zeros(copies, np.uint64)
        for sums in relations:
            state = hashes(state + sums.numbers.astype(np.uint64))
        return state

    return _Classes.among(copies, keys, at_least=max(sums.edges.receivers for sums in relations))


def _picking(rows: Ints, total: int) -> Edges | None:
    """Edges that pick some `rows` of a `total`; None if those are all, in their order."""
    return None if np.array_equal(rows, np.arange(total)) else Edges.one_each(rows, total)
