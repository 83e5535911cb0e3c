"""The input nodes of all snapshots, with each distinct input vector listed once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.schema import PAPER, VENUE
from citebench.kit.graph.snapshot import Snapshot

_NODE_BITS = 32


@dataclass(frozen=True)
class Inputs:
    """The input nodes of one kind. A node's input is its vector plus that of its position.

    Attributes
    ----------
    vectors
        The distinct vectors. Shape: (vectors, text width).
    terms
        To each node, from its vector and from its snapshot. The snapshots are numbered after the
        vectors.
    """

    vectors: Floats
    terms: Edges

    @classmethod
    def of(cls, kind: str, snapshots: list[Snapshot]) -> Self:
        """The input nodes of one `kind` in some `snapshots`, in their order."""
        nodes = np.concatenate([snapshot.inputs[kind] for snapshot in snapshots])
        sizes = [len(snapshot.inputs[kind]) for snapshot in snapshots]
        homes = np.repeat(np.arange(len(snapshots)), sizes)
        keys = np.concatenate([_vector_keys(kind, snapshot) for snapshot in snapshots])
        numbers, firsts = number_distinct(keys)
        vectors = [
            snapshot.graph.vectors(kind, nodes[firsts[homes[firsts] == home]])
            for home, snapshot in enumerate(snapshots)
        ]
        src = np.stack([numbers, len(firsts) + homes], axis=1).ravel().astype(np.int32)
        ptr = np.arange(0, len(src) + 1, 2, dtype=np.int32)
        return cls(np.concatenate(vectors), Edges(ptr, src, len(firsts) + len(snapshots)))

    @property
    def homes(self) -> Ints:
        """The number of each node's snapshot."""
        return self.terms.src[1::2] - len(self.vectors)


def _vector_keys(kind: str, snapshot: Snapshot) -> Ints:
    """Equal keys mean equal vectors, also across years.

    Papers, authors and years keep their numbers from year to year. A node that is no paper has the
    mean of its papers, so its vector stays until it gains one. Venues are numbered anew each year,
    since an older paper may get its venue late.
    """
    nodes = snapshot.inputs[kind].astype(np.int64)
    if kind == PAPER:
        return nodes
    if kind == VENUE.name:
        return snapshot.graph.year << _NODE_BITS | nodes
    starts = snapshot.graph.edges[PAPER, kind].ptr
    papers = (starts[nodes + 1] - starts[nodes]).astype(np.int64)
    return papers << _NODE_BITS | nodes
