"""DPPDCC as a citebench model."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from citebench import Examples, Ints, Query
from citebench.kit.devices import autocast
from citebench.kit.graph.model import GraphModel, History, select_each
from citebench.kit.graph.selection import Selection
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.kit.neural import Part
from citebench_dppdcc.encoder import Encoder
from citebench_dppdcc.heads import Heads, conformity_bounds
from citebench_dppdcc.settings import DppdccSettings, NetworkSettings

# In training, the targets' intact graphs, then their positive and their negative views.
Views = list[History]


class Network(nn.Module):
    def __init__(self, text_width: int, settings: NetworkSettings, *, shared: bool) -> None:
        super().__init__()
        self.encoder, self.heads = Encoder(text_width, settings, shared=shared), Heads(settings)


class DisentanglingModel(GraphModel[Views]):
    """The losses and outputs that DPPDCC and its variant share."""

    settings: NetworkSettings
    network: Network
    SHARED: ClassVar[bool]
    PARTS = ("diffusion", "conformity", "contribution")

    def make_network(self) -> Network:
        return Network(self.text_width, self.settings, shared=self.SHARED)

    def study(self, source: Timeline, cuts: list[Examples]) -> None:
        super().study(source, cuts)
        self.network.heads.start_at(np.log1p(cuts[0].labels).mean())
        counts = {
            examples.year: examples.corpus.citation_counts()[examples.rows] for examples in cuts
        }
        bounds = conformity_bounds(counts[cuts[0].year], self.settings.bins)
        self._bins = {year: np.searchsorted(bounds, values) for year, values in counts.items()}

    def loss(self, part: Part[Views]) -> Tensor:
        bins = torch.from_numpy(self._bins[part.query.year][part.chosen]).to(self.device)
        encoded = self.network.encoder(part.inputs)
        with autocast(self.device, "float32"):
            return self.network.heads.loss(encoded, part.log_labels(self.device), bins)

    def outputs(self, part: Part[Views]) -> dict[str, Tensor]:
        encoded = self.network.encoder(part.inputs)
        with autocast(self.device, "float32"):
            terms = self.network.heads(encoded)[1]
        return {"prediction": sum(terms.values()), **(terms if self.settings.disentangle else {})}


class Dppdcc(DisentanglingModel):
    """The paper's model: every target has its own two-hop subgraph in each year."""

    Settings = DppdccSettings
    settings: DppdccSettings
    SHARED = False
    BUDGET = ("width", "layers", "temporal_layers", "first_hop", "second_hop", "snapshots")

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Views]]:
        graphs, rows = self.window(source, query), query.rows[chosen]
        view_rng = rng if "diffusion" in self.settings.parts else None
        sizes = self.subgraph_sizes(graphs, rows, self.settings.first_hop, self.settings.second_hop)
        runs = self.split_by_size(sizes * (3 if view_rng else 1))
        return [
            Part([self._history(graphs, rows[run], view_rng)], query, chosen[run]) for run in runs
        ]

    def _history(
        self, graphs: list[YearGraph | None], rows: Ints, rng: np.random.Generator | None
    ) -> History:
        settings, targets = self.settings, np.tile(rows, 3) if rng else rows
        selections = select_each(graphs, targets, settings.first_hop, settings.second_hop)
        if rng:
            selections = [
                selection and self._augment(selection, len(rows), rng) for selection in selections
            ]
        read_all = not settings.readout
        return History(
            targets,
            [
                separate_subgraphs(s, settings.layers, read_all=read_all) if s else None
                for s in selections
            ],
        )

    def _augment(self, selection: Selection, targets: int, rng: np.random.Generator) -> Selection:
        """The intact view loses nothing, the positive one little-cited papers, the negative one much-cited papers."""
        draws = rng.random(len(selection.roles))
        draws[: selection.members.ptr[targets]] = np.inf
        return selection.drop(self.settings.drop_rate, np.repeat([0.0, -1.0, 1.0], targets), draws)
