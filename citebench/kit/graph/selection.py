"""Which papers surround each target in one year."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from citebench._support.compiled import compiled
from citebench.data.corpus import Floats, Ints
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.schema import CITERS, REFERENCES
from citebench.kit.graph.timeline import YearGraph


class Role(IntFlag):
    """What a paper is to the target. A paper two hops away has no role."""

    REFERENCE = 1
    CITER = 2
    TARGET = 4


_REFERENCE, _CITER, _TARGET = (int(role) for role in Role)


@dataclass(frozen=True)
class Selection:
    """The papers around each of some targets.

    Attributes
    ----------
    graph
        The year's whole graph.
    members
        From papers to the target that they surround, with their `Role`s as values. The target
        comes first. A target that is not yet published has no member.
    """

    graph: YearGraph
    members: Edges

    @property
    def roles(self) -> NDArray[np.int8]:
        """The `Role` of each member."""
        return self.members.data

    def take(self, positions: Ints) -> "Selection | None":
        """The selection of the targets at some `positions`; None if none of them is published."""
        members = self.members.take(positions)
        return Selection(self.graph, members) if len(members.src) else None

    def drop(self, rate: float, preference: Floats, draws: Floats) -> "Selection":
        """The selection without some of the papers around the targets.

        Of a target's n others, each goes with the chance `rate` x n x softmax(preference x
        citations). `preference` has a number for each target, and `draws` a uniform one for each
        member.
        """
        members = self.members
        others = self.roles != _TARGET
        owner = members.dst[others]
        logits = preference[owner] * self.graph.counts[members.src[others]].astype(np.float64)
        peak = np.full(members.receivers, -np.inf)
        np.maximum.at(peak, owner, logits)
        weights = np.exp(logits - peak[owner])
        chance = np.zeros(len(others))
        expected = rate * (members.degrees[owner] - 1)
        chance[others] = expected * weights / np.bincount(owner, weights)[owner]
        return Selection(self.graph, members.keep(draws >= chance))

    def citations(self) -> Edges:
        """The citations inside each subgraph. Members receive from those that they cite."""
        references = self.graph.edges[REFERENCES]
        ptr, src, positions = _induce(
            self.members.ptr, self.members.src, references.ptr, references.src
        )
        return Edges(ptr, src, len(self.members.src), references.data.take(positions, axis=0))


def select(
    graph: YearGraph, targets: Ints, first_hop: int, second_hop: int | None = None
) -> Selection:
    """The papers of a `graph` around each of the `targets`.

    Those are up to `first_hop` references and as many citers, and then `second_hop` of each of
    theirs. With a second hop, even of 0, a role is any link to the target. Without, it is only a
    link that the cap kept.
    """
    references, citers = graph.edges[REFERENCES], graph.edges[CITERS]
    ptr, papers, roles = _select(
        targets.astype(np.int32),
        references.ptr,
        references.src,
        citers.ptr,
        citers.src,
        first_hop,
        -1 if second_hop is None else second_hop,
    )
    return Selection(graph, Edges(ptr, papers, len(graph), roles))


@compiled
def _select(
    targets: Ints,
    reference_ptr: Ints,
    references: Ints,
    citer_ptr: Ints,
    citers: Ints,
    first_hop: int,
    second_hop: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int8]]:
    total = len(reference_ptr) - 1
    largest = min(total, 1 + 2 * min(first_hop, total) * (1 + 2 * min(max(second_hop, 0), total)))
    ptr = np.zeros(len(targets) + 1, np.int32)
    papers, roles = np.empty(largest, np.int32), np.empty(largest, np.int8)
    # One more than a paper's latest position, so it is above `start` if the paper is present.
    place = np.zeros(total, np.int32)
    size = 0
    for index, target in enumerate(targets):
        start = size
        if target < total:
            if size + largest > len(papers):
                papers, roles = np.concatenate((papers, papers)), np.concatenate((roles, roles))
            papers[size], roles[size], place[target] = target, _TARGET, size + 1
            size += 1
            centre, centres_end = start, size
            while centre < centres_end:
                cap = first_hop if centre == start else second_hop
                for starts, lists, role in (
                    (reference_ptr, references, _REFERENCE),
                    (citer_ptr, citers, _CITER),
                ):
                    first = starts[papers[centre]]
                    for paper in lists[first : min(first + cap, starts[papers[centre] + 1])]:
                        if place[paper] <= start:
                            papers[size], roles[size], place[paper] = paper, 0, size + 1
                            size += 1
                        if centre == start:
                            roles[place[paper] - 1] |= role
                if centre == start and second_hop > 0:
                    centres_end = size
                centre += 1
            # The second hop can bring back neighbours that the first hop's cap left out.
            for paper in references[reference_ptr[target] : reference_ptr[target + 1]]:
                if second_hop >= 0 and place[paper] > start:
                    roles[place[paper] - 1] |= _REFERENCE
            if second_hop >= 0 and citer_ptr[target + 1] - citer_ptr[target] > first_hop:
                for member in range(start + 1, size):
                    first, last = reference_ptr[papers[member]], reference_ptr[papers[member] + 1]
                    for paper in references[first:last]:
                        if paper == target:
                            roles[member] |= _CITER
        ptr[index + 1] = size
    return ptr, papers[:size], roles[:size]


@compiled
def _induce(
    member_ptr: Ints, papers: Ints, reference_ptr: Ints, references: Ints
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    most = 1
    for paper in papers:
        most += reference_ptr[paper + 1] - reference_ptr[paper]
    ptr = np.zeros(len(papers) + 1, np.int32)
    src, positions = np.empty(most, np.int32), np.empty(most, np.int32)
    place = np.zeros(len(reference_ptr) - 1, np.int32)
    size = 0
    for index in range(len(member_ptr) - 1):
        start, stop = member_ptr[index], member_ptr[index + 1]
        for member in range(start, stop):
            place[papers[member]] = member + 1
        for member in range(start, stop):
            for edge in range(reference_ptr[papers[member]], reference_ptr[papers[member] + 1]):
                # Written always and kept by counting, since a branch would often be mispredicted.
                src[size], positions[size] = place[references[edge]] - 1, edge
                size += place[references[edge]] > start
            ptr[member + 1] = size
    return ptr, src[:size].copy(), positions[:size]
