"""The base of models that read a window of yearly graphs."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor

from citebench.data.corpus import Corpus, Ints
from citebench.kit.graph.selection import Selection, select
from citebench.kit.graph.snapshot import Snapshot
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.kit.neural import Inputs
from citebench.kit.text.model import TextModel, TextSettings
from citebench.tasks import Examples, Query

# Papers x width up to which whole yearly graphs train in about 3 GB. Larger ones are sampled.
_WHOLE_GRAPH_NUMBERS = 1_600_000
_WHOLE_FANOUT, _SAMPLED_FANOUT = 100, 4


class GraphSettings(TextSettings):
    """The settings of every graph model."""

    layers: int = Field(2, ge=1)
    snapshots: int = Field(5, ge=1)
    heads: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


class SharedGraphSettings(GraphSettings):
    """The settings of models whose targets share one graph in each year."""

    fanout: int | None = Field(None, ge=1)
    batch_size: int = Field(512, ge=1)


@dataclass(frozen=True)
class History:
    """Some targets and their snapshots, oldest first. A year before all of them has None."""

    targets: Ints
    snapshots: list[Snapshot | None]

    def present(self, device: torch.device) -> Tensor:
        """Targets x snapshots: was the target published by then?"""
        sizes = [len(snapshot.graph) if snapshot else 0 for snapshot in self.snapshots]
        return torch.from_numpy(self.targets[:, None] < sizes).to(device)


def select_each(
    graphs: list[YearGraph | None], targets: Ints, first_hop: int, second_hop: int | None = None
) -> list[Selection | None]:
    """The targets' selection in each year; None for a year before all of them."""
    return [
        select(graph, targets, first_hop, second_hop)
        if graph and targets.min() < len(graph)
        else None
        for graph in graphs
    ]


class GraphModel(TextModel[Timeline, Inputs]):
    """A network over the graphs of the last `snapshots` years."""

    settings: GraphSettings
    # Papers x width that a CPU encodes at once, which bounds the memory. A GPU takes eight times as many.
    PART_NUMBERS: ClassVar[int] = 2_500_000

    def make_source(self, corpus: Corpus) -> Timeline:
        return Timeline(corpus, self.text_vectors(corpus))

    def study(self, source: Timeline, cuts: list[Examples]) -> None:
        years = cuts[0].year - int(cuts[0].corpus.years[0]) + 1
        self.notes.details["snapshots"] = min(self.settings.snapshots, years)

    def window(self, source: Timeline, query: Query) -> list[YearGraph | None]:
        """The graphs for a query. A position that no training example filled stays empty: its weights are random."""
        trained = self.notes.details["snapshots"]
        return [None] * (self.settings.snapshots - trained) + source.window(query.year, trained)

    @staticmethod
    def subgraph_sizes(
        graphs: list[YearGraph | None], targets: Ints, first_hop: int, second_hop: int | None = None
    ) -> Ints:
        """Each target's number of papers, over all its snapshots."""
        selections = select_each(graphs, targets, first_hop, second_hop)
        sizes: Ints = np.sum(
            [selection.members.degrees for selection in selections if selection], axis=0
        )
        return sizes

    def split_by_size(self, papers: Ints) -> list[Ints]:
        """Divide targets, given their numbers of papers, into even runs that are small enough to encode at once."""
        load = np.cumsum(papers) * self.settings.width
        runs = -(-load[-1] // (self.PART_NUMBERS * (1 if self.device.type == "cpu" else 8)))
        run = (load - 1) * runs // load[-1]
        return np.split(np.arange(len(run)), np.flatnonzero(np.diff(run)) + 1)


class SharedGraphModel(GraphModel[Inputs]):
    """A graph model whose targets share one graph in each year."""

    settings: SharedGraphSettings
    PREDICTION_BATCH = 20_000

    def study(self, source: Timeline, cuts: list[Examples]) -> None:
        super().study(source, cuts)
        fits = len(cuts[0].corpus) * self.settings.width <= _WHOLE_GRAPH_NUMBERS
        self.notes.details["fanout"] = self.settings.fanout or (
            _WHOLE_FANOUT if fits else _SAMPLED_FANOUT
        )

    @property
    def fanout(self) -> int:
        """How many neighbours a node hears in each relation. It is settled in training, and saved with the notes."""
        return int(self.notes.details["fanout"])
