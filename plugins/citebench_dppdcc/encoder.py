"""The citation-aware encoder: graph layers within each year and a Transformer across the years, in turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from citebench import Ints
from citebench.kit.graph.layers import InputMaps, MetadataGINs, States, age_classes
from citebench.kit.graph.model import History
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Snapshot
from citebench.kit.graph.timeline import CITERS, PAPER, REFERENCES
from citebench_dppdcc.layers import CompGAT, MeanReadout, Mixer, Readout
from citebench_dppdcc.settings import NetworkSettings


@dataclass
class _Year:
    """One snapshot on its way through the layers."""

    snapshot: Snapshot
    ages: Ints
    nodes: States


class SnapshotStart(nn.Module):
    """The input maps, and equation 1: a snapshot starts as its year's vector, gated by the target's."""

    def __init__(self, text_width: int, width: int, *, shared: bool) -> None:
        super().__init__()
        self.inputs = InputMaps(text_width, width)
        self.year_gate, self.target_gate = nn.Linear(width, width), nn.Linear(width, width)
        self.sizes = nn.Linear(2, width) if shared else None

    def forward(self, snapshot: Snapshot, targets: Ints) -> Tensor:
        graph, device = snapshot.graph, self.year_gate.weight.device
        # A target that is not yet published takes any vector: its state is masked.
        target_text = graph.vectors(PAPER, np.minimum(targets, len(graph) - 1))
        target = self.inputs.maps[PAPER](torch.from_numpy(target_text).to(device))
        year = self.inputs.maps["year"](torch.from_numpy(graph.year_vector()).to(device))
        state = torch.sigmoid(self.year_gate(year) + self.target_gate(target)) * year
        if self.sizes:
            # In a subgraph of its own, the sums at year nodes tell how large it is. A shared graph cannot.
            readout = snapshot.readout
            counts = [
                np.bincount(readout.dst, readout.data & role > 0, len(targets))
                for role in (Role.REFERENCE, Role.CITER)
            ]
            state = state + self.sizes(
                torch.from_numpy(np.log1p(np.stack(counts, axis=1))).to(device, torch.float32)
            )
        return state


class SnapshotLayer(nn.Module):
    """Equations 2 to 4 for one snapshot, then the mixer. The last layer updates only what is read out."""

    def __init__(self, settings: NetworkSettings, *, last: bool, shared: bool) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        self.references, self.citers = (
            CompGAT(relation, width, heads, settings.co_weight, compare=settings.compgat)
            for relation in (REFERENCES, CITERS)
        )
        self.metadata = MetadataGINs(
            width, update_metadata=not last, averaged=("venue", "year") if shared else ()
        )
        self.readout = Readout(width, heads) if settings.readout else MeanReadout()
        self.mixer = None if last or shared else Mixer(width)

    def forward(self, year: _Year, depth: int, state: Tensor) -> Tensor:
        block, papers = year.snapshot.blocks[depth], year.nodes[PAPER]
        year.nodes = self.metadata(
            block, year.nodes, self.references(block, papers) + self.citers(block, papers)
        )
        state = self.readout(year.snapshot.readout, year.ages, year.nodes[PAPER], state)
        if self.mixer:
            year.nodes[PAPER] = self.mixer(year.snapshot.owners, year.nodes[PAPER], state)
        return state


class Encoder(nn.Module):
    """From targets' histories to one vector each (equation 6). Each snapshot position has its own weights."""

    def __init__(self, text_width: int, settings: NetworkSettings, *, shared: bool) -> None:
        super().__init__()
        self.width = width = settings.width
        positions, depths = range(settings.snapshots), range(settings.layers)
        self.starts: Any = nn.ModuleList(
            SnapshotStart(text_width, width, shared=shared) for _ in positions
        )
        self.structural: Any = nn.ModuleList(
            nn.ModuleList(
                SnapshotLayer(settings, last=depth == depths[-1], shared=shared) for _ in positions
            )
            for depth in depths
        )
        self.temporal: Any = nn.ModuleList(
            nn.ModuleList(
                nn.TransformerEncoderLayer(
                    width,
                    settings.heads,
                    4 * width,
                    settings.temporal_dropout,
                    "gelu",
                    batch_first=True,
                )
                for _ in range(settings.temporal_layers)
            )
            for _ in depths
        )

    def forward(self, views: list[History]) -> Tensor:
        """A row for each target of each view. Views differ in their edges alone, so they share the input maps."""
        device = next(self.parameters()).device
        absent = ~views[0].present(device).repeat(len(views), 1)
        states = [torch.zeros(len(absent), self.width, device=device)] * len(self.starts)
        years: dict[int, list[_Year]] = {}
        for position, start in enumerate(self.starts):
            if snapshots := [snapshot for view in views if (snapshot := view.snapshots[position])]:
                targets, nodes = views[0].targets, start.inputs(snapshots[0])
                years[position] = [
                    _Year(snapshot, age_classes(snapshot, targets), nodes) for snapshot in snapshots
                ]
                states[position] = torch.cat([start(snapshot, targets) for snapshot in snapshots])

        outputs = []
        for depth, (structural, temporal) in enumerate(
            zip(self.structural, self.temporal, strict=True)
        ):
            for position, versions in years.items():
                pairs = zip(versions, states[position].chunk(len(views)), strict=True)
                states[position] = torch.cat(
                    [structural[position](year, depth, state) for year, state in pairs]
                )
            sequence = torch.stack([state.float() for state in states], dim=1)
            for layer in temporal:
                sequence = layer(sequence, src_key_padding_mask=absent)
            sequence = sequence.masked_fill(absent[..., None], 0)
            states = list(sequence.unbind(1))
            outputs.append(sequence.sum(1))
        return torch.stack(outputs).mean(0)
