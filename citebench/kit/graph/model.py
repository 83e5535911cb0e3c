"""What models over a window of yearly graphs share: their settings, and their sampler."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from citebench.data.corpus import Corpus, Ints
from citebench.kit.graph.neighbourhood import shared_graph
from citebench.kit.graph.selection import Selection, select
from citebench.kit.graph.snapshot import Snapshot, separate_subgraphs
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.kit.settings import Heads, TextSettings

# Papers x width up to which whole yearly graphs train in about 3 GB. Larger ones are sampled.
_WHOLE_GRAPH_NUMBERS = 1_600_000
_WHOLE_FANOUT = 100
_SAMPLED_FANOUT = 4
# How many times as much a GPU encodes at once as a CPU.
_GPU_FACTOR = 8
# A selection for each year of a window, oldest first. A year before all the targets has None.
Selections = Sequence[Selection | None]


class GraphSettings(TextSettings):
    """The settings of every model over yearly graphs."""

    width: int = Field(32, ge=1)
    layers: int = Field(2, ge=1)
    snapshots: int = Field(5, ge=1)
    heads: Heads = 1


class SharedGraphSettings(GraphSettings):
    """The settings of models whose targets share one graph in each year."""

    fanout: int | None = Field(None, ge=1)
    batch_size: int = Field(512, ge=1)


@dataclass(frozen=True)
class History:
    """Some targets in the graphs of several years.

    Attributes
    ----------
    targets
        Their rows in the corpus. Shape: (targets,).
    snapshots
        One for each year, oldest first. A year before all the targets has None.
    """

    targets: Ints
    snapshots: list[Snapshot | None]

    @classmethod
    def of_subgraphs(
        cls, targets: Ints, selections: Selections, layers: int, *, read_all: bool = False
    ) -> Self:
        """The `targets` in subgraphs of their own `selections`, for a network of some `layers`.

        With `read_all`, papers without a role are read out too.
        """
        snapshots = [
            separate_subgraphs(selection, layers, read_all=read_all) if selection else None
            for selection in selections
        ]
        return cls(targets, snapshots)

    def present(self, device: torch.device) -> Tensor:
        """Whether each target was published by then, on `device`. Shape: (targets, snapshots)."""
        sizes = [len(snapshot.graph) if snapshot else 0 for snapshot in self.snapshots]
        return torch.from_numpy(self.targets[:, None] < sizes).to(device)


@dataclass(frozen=True)
class Sampler:
    """Takes a model's graphs from a `Timeline`, in prediction just as in training.

    Attributes
    ----------
    snapshots
        The length of a window, in years.
    trained_snapshots
        How many of those years the training had. The earlier positions of a window stay empty,
        since their weights are random.
    fanout
        How many neighbours a node hears in each relation of a shared graph; None if it hears all.
    """

    snapshots: int
    trained_snapshots: int
    fanout: int | None = None

    @classmethod
    def for_subgraphs(cls, cut: Corpus, snapshots: int) -> Self:
        """The sampler of windows of so many `snapshots`, given the latest training `cut`."""
        years = cut.last_full_year - int(cut.years[0]) + 1
        return cls(snapshots, min(snapshots, years))

    @classmethod
    def for_shared_graphs(cls, cut: Corpus, snapshots: int, width: int, fanout: int | None) -> Self:
        """The same for shared graphs over `snapshots` years of a `cut`.

        Without a `fanout`, it takes one that a network of this `width` has the memory for.
        """
        fitting = _WHOLE_FANOUT if len(cut) * width <= _WHOLE_GRAPH_NUMBERS else _SAMPLED_FANOUT
        trained = cls.for_subgraphs(cut, snapshots).trained_snapshots
        return cls(snapshots, trained, fanout or fitting)

    def details(self) -> dict[str, int]:
        """What it settled on, for a result's notes."""
        fanout = {"fanout": self.fanout} if self.fanout else {}
        return {"snapshots": self.trained_snapshots, **fanout}

    def window(self, timeline: Timeline, year: int) -> list[YearGraph | None]:
        """The graphs of a `timeline` that end with `year`, oldest first."""
        empty = [None] * (self.snapshots - self.trained_snapshots)
        return [*empty, *timeline.window(year, self.trained_snapshots)]

    def shared_history(
        self, timeline: Timeline, year: int, targets: Ints, layers: int, first_hop: int = 0
    ) -> History:
        """The `targets` in one graph for each year of a `timeline`'s window that ends with `year`.

        Each graph holds what reaches a readout in so many `layers`. A readout takes the target,
        with up to `first_hop` of its references and as many citers.
        """
        snapshots = [
            shared_graph(selection, layers, self.fanout) if selection else None
            for selection in select_each(self.window(timeline, year), targets, first_hop)
        ]
        return History(targets, snapshots)


def select_each(
    graphs: list[YearGraph | None], targets: Ints, first_hop: int, second_hop: int | None = None
) -> Selections:
    """`select` the papers around the `targets` in each of the `graphs`.

    `first_hop` and `second_hop` are its caps.
    """
    return [
        select(graph, targets, first_hop, second_hop)
        if graph and targets.min() < len(graph)
        else None
        for graph in graphs
    ]


def take_each(selections: Selections, positions: Ints) -> Selections:
    """The `selections` of the targets at some `positions`, which may repeat."""
    return [selection and selection.take(positions) for selection in selections]


def subgraph_sizes(selections: Selections) -> Ints:
    """Each target's number of papers, over all its `selections`. Shape: (targets,)."""
    return np.sum([selection.members.degrees for selection in selections if selection], axis=0)


def split_by_size(sizes: Ints, most: int, device: torch.device) -> list[Ints]:
    """The positions of targets of these `sizes`, in even runs that `device` can encode at once.

    On a CPU the sizes of a run add up to about `most`, or less.
    """
    load = np.cumsum(sizes)
    runs = math.ceil(load[-1] / (most if device.type == "cpu" else most * _GPU_FACTOR))
    run = (load - 1) * runs // load[-1]
    return np.split(np.arange(len(run)), np.flatnonzero(np.diff(run)) + 1)
