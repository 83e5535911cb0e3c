"""The citation-aware encoder: in turn, graph layers in each year and a Transformer across them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from citebench import Floats
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.groups import Rows
from citebench.kit.graph.layers import InputMaps, States
from citebench.kit.graph.model import History
from citebench.kit.graph.schema import CITERS, DEFAULT_SCHEMA, PAPER, REFERENCES, YEAR
from citebench.kit.graph.selection import Role
from citebench_dppdcc.layers import CompGAT, MeanReadout, MetadataUpdate, Mixer, Readout
from citebench_dppdcc.settings import CommonSettings
from citebench_dppdcc.stacking import stack
from citebench_dppdcc.temporal import across_snapshots
from citebench_dppdcc.window import Messages, Window, windows_of

# How many times wider than the states a Transformer layer's hidden units are.
_FEED_FORWARD = 4
_COUNTED_ROLES = (Role.REFERENCE, Role.CITER)


class SnapshotStart(nn.Module):
    """The input maps, and equation 1: a snapshot starts as its year's vector, gated by the target.

    It maps from `text_width` to `width`. In a `shared` graph it also counts the target's links.
    """

    def __init__(self, text_width: int, width: int, *, shared: bool) -> None:
        super().__init__()
        self.inputs = InputMaps(text_width, width, DEFAULT_SCHEMA.kinds)
        self.year_gate, self.target_gate = nn.Linear(width, width), nn.Linear(width, width)
        self.sizes = nn.Linear(len(_COUNTED_ROLES), width) if shared else None

    def forward(self, window: Window) -> tuple[States, Tensor]:
        """The first states of the input nodes of a `window`, and those of its snapshots."""
        maps, states = self.inputs.maps, window.states
        nodes = {
            kind: _embed(rows, maps[kind], window.input_vectors(kind))
            for kind, rows in window.inputs.items()
        }
        target = _embed(states, maps[PAPER], window.target_vectors())
        year_vectors, years, to_states = window.year_vectors()
        year = _embed(years, maps[YEAR.name], year_vectors)
        year_term, target_term = (
            years.map(self.year_gate, year),
            states.map(self.target_gate, target),
        )
        gate = torch.sigmoid(ops.aggregate(to_states, year_term, base=target_term))
        state = gate * ops.aggregate(to_states, year)
        if self.sizes:
            # In a target's own subgraph, the sums at year nodes tell its size. Here they cannot.
            readout = window.readout
            counts = [
                np.bincount(readout.dst, readout.data & role > 0, readout.receivers)
                for role in _COUNTED_ROLES
            ]
            sizes = np.log1p(np.stack(counts, axis=1)).astype(np.float32)
            state = state + _embed(states, self.sizes, sizes)
        return nodes, state


class SnapshotLayer(nn.Module):
    """Equations 2 to 4, then the mixer, as the `settings` size them.

    The `last` layer updates only what is read out. A `shared` graph has no mixer.
    """

    def __init__(self, settings: CommonSettings, *, last: bool, shared: bool) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        self.references, self.citers = (
            CompGAT(relation, width, heads, settings.co_weight, compare=settings.compgat)
            for relation in (REFERENCES, CITERS)
        )
        self.metadata = MetadataUpdate(
            width, last=last, averaged=("venue", "year") if shared else ()
        )
        self.readout = Readout(width, heads) if settings.readout else MeanReadout()
        self.mixer = None if last or shared else Mixer(width)

    def forward(
        self, window: Window, messages: Messages, nodes: States, state: Tensor
    ) -> tuple[States, Tensor]:
        """The `nodes` of a `window` and the `state` of its snapshots, after these `messages`."""
        outputs = messages.outputs[PAPER]
        own_papers = messages.own[PAPER].of(nodes[PAPER])
        itself = outputs.of(own_papers)
        updated = self.metadata(messages, nodes, own_papers)
        for compgat in (self.references, self.citers):
            sums = compgat(messages.citations[compgat.relation], nodes[PAPER], itself)
            updated[PAPER] = compgat.finish(sums, outputs, updated[PAPER])
        state = self.readout(window, messages.read, updated[PAPER], state)
        if self.mixer:
            updated[PAPER] = self.mixer(window, messages, updated[PAPER], state)
        return updated, state


class Encoder(nn.Module):
    """From targets' histories to one vector each (equation 6).

    Each position in the window has its own weights, as the `settings` size them. The inputs are
    `text_width` wide, and are of `shared` graphs or of subgraphs.
    """

    def __init__(self, text_width: int, settings: CommonSettings, *, shared: bool) -> None:
        super().__init__()
        positions, depths = range(settings.snapshots), range(settings.layers)
        self.starts = stack(
            [SnapshotStart(text_width, settings.width, shared=shared) for _ in positions]
        )
        self.structural = nn.ModuleList()
        for depth in depths:
            last = depth == depths[-1]
            self.structural.append(
                stack([SnapshotLayer(settings, last=last, shared=shared) for _ in positions])
            )
        self.temporal: Any = nn.ModuleList(
            nn.ModuleList(_temporal_layer(settings) for _ in range(settings.temporal_layers))
            for _ in depths
        )

    def forward(self, views: list[History]) -> Tensor:
        """A row for each target of each of the `views`. Shape: (views x targets, width)."""
        windows = windows_of(views)
        targets = np.concatenate([window.targets for window in windows])
        to_targets = Edges.one_each(targets, len(views) * len(views[0].targets)).reverse()
        peers = to_targets.take(targets)
        nodes, states = map(list, zip(*map(self.starts, windows), strict=True))
        outputs = []
        for depth, structural in enumerate(self.structural):
            for number, window in enumerate(windows):
                nodes[number], states[number] = structural(
                    window, window.layers[depth], nodes[number], states[number]
                )
            state = torch.cat(states)
            for layer in self.temporal[depth]:
                state = across_snapshots(layer, peers, state.float())
            outputs.append(state)
            states = list(state.split([len(window.targets) for window in windows]))
        return ops.aggregate(to_targets, torch.stack(outputs).mean(0))


def _embed(rows: Rows, layer: nn.Linear, vectors: Floats) -> Tensor:
    return rows.map(layer, torch.from_numpy(vectors).to(layer.weight.device))


def _temporal_layer(settings: CommonSettings) -> nn.TransformerEncoderLayer:
    hidden = _FEED_FORWARD * settings.width
    return nn.TransformerEncoderLayer(
        settings.width, settings.heads, hidden, settings.temporal_dropout, "gelu", batch_first=True
    )
