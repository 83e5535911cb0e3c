"""The citation-aware encoder: in turn, graph layers in each year and a Transformer across them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from citebench import Ints
from citebench.kit.graph.layers import InputMaps, MetadataGINs, States, age_classes
from citebench.kit.graph.model import History
from citebench.kit.graph.schema import CITERS, DEFAULT_SCHEMA, PAPER, REFERENCES
from citebench.kit.graph.selection import Role
from citebench.kit.graph.snapshot import Snapshot
from citebench_dppdcc.layers import CompGAT, MeanReadout, Mixer, Readout
from citebench_dppdcc.settings import CommonSettings

# How many times wider than the states a Transformer layer's hidden units are.
_FEED_FORWARD = 4
_COUNTED_ROLES = (Role.REFERENCE, Role.CITER)


@dataclass
class _Year:
    """One snapshot on its way through the layers."""

    snapshot: Snapshot
    ages: Ints
    nodes: States


class SnapshotStart(nn.Module):
    """The input maps, and equation 1: a snapshot starts as its year's vector, gated by the target.

    It maps from `text_width` to `width`. In a `shared` graph it also counts the target's links.
    """

    def __init__(self, text_width: int, width: int, *, shared: bool) -> None:
        super().__init__()
        self.inputs = InputMaps(text_width, width, DEFAULT_SCHEMA.kinds)
        self.year_gate, self.target_gate = nn.Linear(width, width), nn.Linear(width, width)
        self.sizes = nn.Linear(len(_COUNTED_ROLES), width) if shared else None

    def forward(self, snapshot: Snapshot, targets: Ints) -> Tensor:
        """The first state of a `snapshot` for each of the `targets`. Shape: (targets, width)."""
        graph = snapshot.graph
        device = self.year_gate.weight.device
        # A target that is not yet published takes any vector: its state is masked.
        target_text = graph.vectors(PAPER, np.minimum(targets, len(graph) - 1))
        target = self.inputs.maps[PAPER](torch.from_numpy(target_text).to(device))
        year = self.inputs.maps["year"](torch.from_numpy(graph.year_vector()).to(device))
        state = torch.sigmoid(self.year_gate(year) + self.target_gate(target)) * year
        if self.sizes:
            # In a target's own subgraph, the sums at year nodes tell its size. Here they cannot.
            readout = snapshot.readout
            counts = [
                np.bincount(readout.dst, readout.data & role > 0, len(targets))
                for role in _COUNTED_ROLES
            ]
            sizes = torch.from_numpy(np.log1p(np.stack(counts, axis=1)))
            state = state + self.sizes(sizes.to(device, torch.float32))
        return state


class SnapshotLayer(nn.Module):
    """Equations 2 to 4 for one snapshot, then the mixer, as the `settings` size them.

    The `last` layer updates only what is read out. A `shared` graph has no mixer.
    """

    def __init__(self, settings: CommonSettings, *, last: bool, shared: bool) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        self.references, self.citers = (
            CompGAT(relation, width, heads, settings.co_weight, compare=settings.compgat)
            for relation in (REFERENCES, CITERS)
        )
        averaged = ("venue", "year") if shared else ()
        self.metadata = MetadataGINs(
            width, DEFAULT_SCHEMA.metadata, update_metadata=not last, averaged=averaged
        )
        self.readout = Readout(width, heads) if settings.readout else MeanReadout()
        self.mixer = None if last or shared else Mixer(width)

    def forward(self, year: _Year, depth: int, state: Tensor) -> Tensor:
        """Update the nodes of a `year` at this `depth`, and return its snapshot's next `state`."""
        block, papers = year.snapshot.blocks[depth], year.nodes[PAPER]
        from_citations = self.references(block, papers) + self.citers(block, papers)
        year.nodes = self.metadata(block, year.nodes, from_citations)
        state = self.readout(year.snapshot.readout, year.ages, year.nodes[PAPER], state)
        if self.mixer:
            year.nodes[PAPER] = self.mixer(year.snapshot.owners, year.nodes[PAPER], state)
        return state


class Encoder(nn.Module):
    """From targets' histories to one vector each (equation 6).

    Each position in the window has its own weights, as the `settings` size them. The inputs are
    `text_width` wide, and are of `shared` graphs or of subgraphs.
    """

    def __init__(self, text_width: int, settings: CommonSettings, *, shared: bool) -> None:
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
            nn.ModuleList(_temporal_layer(settings) for _ in range(settings.temporal_layers))
            for _ in depths
        )

    def forward(self, views: list[History]) -> Tensor:
        """A row for each target of each of the `views`. Shape: (views x targets, width)."""
        device = next(self.parameters()).device
        targets = views[0].targets
        absent = ~views[0].present(device).repeat(len(views), 1)
        states = [torch.zeros(len(absent), self.width, device=device)] * len(self.starts)
        years: dict[int, list[_Year]] = {}
        for position, start in enumerate(self.starts):
            snapshots = [snapshot for view in views if (snapshot := view.snapshots[position])]
            if not snapshots:
                continue
            # Views differ in their edges alone, so they share the input maps.
            nodes = start.inputs(snapshots[0])
            years[position] = [_Year(each, age_classes(each, targets), nodes) for each in snapshots]
            states[position] = torch.cat([start(snapshot, targets) for snapshot in snapshots])

        outputs = []
        for depth, structural in enumerate(self.structural):
            for position, versions in years.items():
                pairs = zip(versions, states[position].chunk(len(views)), strict=True)
                states[position] = torch.cat(
                    [structural[position](year, depth, state) for year, state in pairs]
                )
            sequence = torch.stack([state.float() for state in states], dim=1)
            for layer in self.temporal[depth]:
                sequence = layer(sequence, src_key_padding_mask=absent)
            sequence = sequence.masked_fill(absent[..., None], 0)
            states = list(sequence.unbind(1))
            outputs.append(sequence.sum(1))
        return torch.stack(outputs).mean(0)


def _temporal_layer(settings: CommonSettings) -> nn.TransformerEncoderLayer:
    hidden = _FEED_FORWARD * settings.width
    return nn.TransformerEncoderLayer(
        settings.width, settings.heads, hidden, settings.temporal_dropout, "gelu", batch_first=True
    )
