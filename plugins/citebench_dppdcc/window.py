"""The snapshots of all positions and views as one graph, so that a layer runs once for them all."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.groups import Rows
from citebench.kit.graph.layers import age_classes
from citebench.kit.graph.model import History
from citebench.kit.graph.schema import CITERS, DEFAULT_SCHEMA, PAPER, REFERENCES, Relation
from citebench.kit.graph.snapshot import Snapshot

# Joining saves calls, which cost nothing beside so many papers, and it multiplies the memory.
MOST_JOINED_PAPERS = 1_000_000


@dataclass(frozen=True)
class Citations:
    """One direction of citations in one layer, among only the papers that send or hear one.

    Attributes
    ----------
    senders, receivers
        Those papers, in the layer's input.
    hearers
        The papers of the output that hear a citation. In the first layer of subgraphs those are
        copies of the `receivers`, and otherwise the same.
    edges
        From the senders to the hearers, with the strengths as values.
    to_output
        From the hearers to all papers of the output.
    """

    senders: Rows
    receivers: Rows
    hearers: Rows
    edges: Edges
    to_output: Edges

    @classmethod
    def of(cls, edges: Edges, inputs: Rows, outputs: Rows, origins: Ints) -> "Citations":
        """The `edges` from papers of the `inputs` to the `outputs`, whose `origins` are inputs."""
        senders, src = _distinct(edges.src, edges.senders)
        hears = edges.degrees > 0
        hearers = np.flatnonzero(hears)
        receivers, copied = _distinct(origins[hearers], edges.senders)
        are_same = np.array_equal(copied, np.arange(len(copied)))
        copies = None if are_same else Edges.one_each(copied, len(receivers))
        ptr = edges.ptr[np.append(hearers, edges.receivers)]
        return cls(
            inputs.subset(senders),
            inputs.subset(receivers),
            Rows(outputs.subset(hearers).sizes, copies),
            Edges(ptr, src, len(senders), edges.values),
            _at_most_one_each(hears),
        )


@dataclass(frozen=True)
class Messages:
    """What one layer reads: the `Block`s of all snapshots, joined.

    Attributes
    ----------
    edges, citations
        The relations with metadata, and those among papers.
    own
        For each kind, the rows of the input that the layer updates.
    outputs
        For each kind, the rows of the output among those. They repeat where a block has copies.
    read
        The papers of the output that are read out.
    owners
        From the snapshots' states to the papers of the output; None in a shared graph.
    """

    edges: dict[Relation, Edges]
    citations: dict[Relation, Citations]
    own: dict[str, Rows]
    outputs: dict[str, Rows]
    read: Rows
    owners: Edges | None


@dataclass(frozen=True)
class _Year:
    """A `snapshot` of one view, its `position`, and which `targets` it has, at which `places`."""

    position: int
    snapshot: Snapshot
    targets: Ints
    places: Ints


class Window:
    """The snapshots of some `views` of the same targets, at some `positions` in turn.

    A target has a state in each snapshot since its publication.

    Attributes
    ----------
    states, inputs
        The rows of those states, and of the input nodes of each kind.
    ages
        The age class of each state's target.
    readout
        From the papers that are read out to the states, with `Role`s as values.
    targets
        The number of each state's target, counted view by view.
    layers
        The `Messages` of each layer.
    """

    def __init__(self, views: list[History], positions: Iterable[int]) -> None:
        self._length = len(views[0].snapshots)
        self._target_count = len(views[0].targets)
        self._years = []
        numbers = []
        for position in positions:
            for number, view in enumerate(views):
                if snapshot := view.snapshots[position]:
                    places = np.flatnonzero(view.targets < len(snapshot.graph))
                    self._years.append(_Year(position, snapshot, view.targets[places], places))
                    numbers.append(number * self._target_count + places)
        years = self._years
        self.targets = np.concatenate(numbers)
        self.states = self._rows(len(year.targets) for year in years)
        self.ages = np.concatenate([age_classes(year.snapshot, year.targets) for year in years])
        self.readout = Edges.side_by_side(
            [year.snapshot.readout.take(year.places) for year in years]
        )

        sizes = {
            kind: [len(year.snapshot.inputs[kind]) for year in years]
            for kind in DEFAULT_SCHEMA.kinds
        }
        self.inputs = {kind: self._rows(each) for kind, each in sizes.items()}
        self.layers = []
        for depth in range(len(years[0].snapshot.blocks)):
            messages, sizes = self._join(depth, sizes)
            self.layers.append(messages)

    def input_vectors(self, kind: str) -> Floats:
        """The features of the input nodes of one `kind`. Shape: (nodes, features)."""
        snapshots = [year.snapshot for year in self._years]
        return np.concatenate([each.graph.vectors(kind, each.inputs[kind]) for each in snapshots])

    def target_vectors(self) -> Floats:
        """The features of each state's target. Shape: (states, features)."""
        vectors = [year.snapshot.graph.vectors(PAPER, year.targets) for year in self._years]
        return np.concatenate(vectors)

    def year_vectors(self) -> tuple[Floats, Rows, Edges]:
        """The features of each snapshot's year, their groups, and the edges to the states."""
        vectors = np.concatenate([year.snapshot.graph.year_vector() for year in self._years])
        of_states = np.repeat(np.arange(len(vectors)), [len(year.targets) for year in self._years])
        return vectors, self._rows([1] * len(vectors)), Edges.one_each(of_states, len(vectors))

    def _rows(self, sizes: Iterable[int]) -> Rows:
        """The rows of a tensor of which each snapshot has so many `sizes`."""
        totals = [0] * self._length
        for year, size in zip(self._years, sizes, strict=True):
            totals[year.position] += size
        return Rows(totals)

    def _leading(self, sizes: list[int], wanted: list[int]) -> Rows:
        """Of each snapshot's rows, which number `sizes`, the first so many as are `wanted`."""
        if sizes == wanted:
            return self._rows(sizes)
        starts = np.cumsum([0, *sizes[:-1]])
        rows = [np.arange(start, start + size) for start, size in zip(starts, wanted, strict=True)]
        return Rows(self._rows(wanted).sizes, Edges.one_each(np.concatenate(rows), sum(sizes)))

    def _join(
        self, depth: int, inputs: dict[str, list[int]]
    ) -> tuple[Messages, dict[str, list[int]]]:
        """The messages at one `depth`, and each snapshot's number of outputs of each kind.

        `inputs` has the same numbers for the layer's input.
        """
        blocks = [year.snapshot.blocks[depth] for year in self._years]
        own, outputs, sizes = {}, {}, {}
        for kind, input_sizes in inputs.items():
            sizes[kind] = [block.own[kind] for block in blocks]
            own[kind] = self._leading(input_sizes, sizes[kind])
            copies = [block.copies[kind] for block in blocks if block.copies]
            if copies:
                sizes[kind] = [each.receivers for each in copies]
            joined = Edges.side_by_side(copies) if copies else None
            outputs[kind] = Rows(self._rows(sizes[kind]).sizes, joined)
        edges = {
            relation: Edges.side_by_side([block.edges[relation] for block in blocks])
            for relation in blocks[0].edges
        }
        papers = self._rows(inputs[PAPER])
        origins = own[PAPER].numbers[outputs[PAPER].numbers]
        citations = {
            relation: Citations.of(edges.pop(relation), papers, outputs[PAPER], origins)
            for relation in (REFERENCES, CITERS)
        }
        read = self._leading(sizes[PAPER], [year.snapshot.readout.senders for year in self._years])
        return Messages(edges, citations, own, outputs, read, self._owners(sizes[PAPER])), sizes

    def _owners(self, papers: list[int]) -> Edges | None:
        """From the states to the first so many `papers` of each snapshot."""
        if not len(self._years[0].snapshot.owners):
            return None
        owners, states = [], 0
        for year, size in zip(self._years, papers, strict=True):
            state_of_target = np.empty(self._target_count, np.int32)
            state_of_target[year.places] = np.arange(states, states + len(year.places))
            owners.append(state_of_target.take(year.snapshot.owners[:size]))
            states += len(year.places)
        return Edges.one_each(np.concatenate(owners), states)


def windows_of(views: list[History]) -> list[Window]:
    """All snapshots of some `views` in one window or, if they are large, each position apart."""
    papers = [
        sum(len(snapshot.inputs[PAPER]) for snapshot in snapshots if snapshot)
        for snapshots in zip(*(view.snapshots for view in views), strict=True)
    ]
    positions = np.flatnonzero(papers).tolist()
    if sum(papers) <= MOST_JOINED_PAPERS:
        return [Window(views, positions)]
    return [Window(views, [position]) for position in positions]


def _distinct(rows: Ints, total: int) -> tuple[Ints, NDArray[np.int32]]:
    """The distinct `rows`, which are below `total`, ascending; and each row's place among them."""
    is_used = np.zeros(total, np.bool_)
    is_used[rows] = True
    places = np.cumsum(is_used, dtype=np.int32) - 1
    return np.flatnonzero(is_used), places.take(rows)


def _at_most_one_each(hears: NDArray[np.bool_]) -> Edges:
    """The receivers that `hears` marks each have one sender, in turn."""
    ptr = np.zeros(len(hears) + 1, np.int32)
    np.cumsum(hears, out=ptr[1:])
    return Edges(ptr, np.arange(ptr[-1], dtype=np.int32), int(ptr[-1]))
