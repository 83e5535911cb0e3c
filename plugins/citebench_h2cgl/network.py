"""The encoder of H²CGL, its heads and its losses."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from citebench.kit import dense
from citebench.kit.graph.layers import InputMaps
from citebench.kit.graph.ops import aggregate, lookup
from citebench.kit.graph.schema import AUTHOR, DEFAULT_SCHEMA, PAPER
from citebench.kit.losses import errors
from citebench_h2cgl.gins import Nodes
from citebench_h2cgl.hierarchy import SNAPSHOT, Hierarchy
from citebench_h2cgl.layers import RGAT, NodeUpdate, SnapshotGINs
from citebench_h2cgl.settings import H2cglSettings

CLASSES = 3
VIEWS = 2


class Encoder(nn.Module):
    """From hierarchical graphs to one vector each. All snapshots share the weights.

    Only snapshot states are read out, so the last layer updates no paper, and the one before no
    metadata. The inputs are `text_width` wide, and the `settings` size the rest.
    """

    def __init__(self, text_width: int, settings: H2cglSettings) -> None:
        super().__init__()
        width = settings.width
        linked = [kind for kind in DEFAULT_SCHEMA.linked if settings.authors or kind != AUTHOR]
        metadata = tuple(kind.name for kind in linked)
        self.inputs = InputMaps(text_width, width, (PAPER, *metadata))
        self.snapshot_input = nn.Linear(text_width, width)
        self.positions = nn.ParameterDict(
            {
                kind: torch.randn(settings.snapshots, text_width)
                for kind in (PAPER, *metadata, SNAPSHOT)
            }
        )
        depths = range(settings.layers)
        self.updates = nn.ModuleList(
            NodeUpdate(width, metadata, update_metadata=depth < depths[-2]) for depth in depths[:-1]
        )
        self.readouts = nn.ModuleList(RGAT(width, settings.heads) for _ in depths)
        self.across = nn.ModuleList(SnapshotGINs(width) for _ in depths)
        self.outputs = nn.ModuleList(nn.Linear(width, width) for _ in depths)

    def forward(self, hierarchy: Hierarchy) -> Tensor:
        """The rows that are wanted of a `hierarchy`. Shape: (rows, width)."""
        nodes = self._start(hierarchy)
        states = aggregate(hierarchy.starts, nodes[SNAPSHOT].states)
        pooled = []
        layers = zip(hierarchy.layouts, self.readouts, self.across, strict=True)
        for depth, (layout, readout, across) in enumerate(layers):
            read = readout(hierarchy, layout, nodes[PAPER], states)
            states = across(hierarchy, read)
            pooled.append(aggregate(hierarchy.pooling, states.float()))
            if depth < len(self.updates):
                nodes = self.updates[depth](layout, nodes)
                nodes[SNAPSHOT] = Nodes(states)

        # The output maps are linear, so they follow the sum over a target's snapshots.
        snapshots = torch.from_numpy(hierarchy.pooling.degrees).to(states.device)[:, None]
        means = [
            output(sums / snapshots) for output, sums in zip(self.outputs, pooled, strict=True)
        ]
        return lookup(torch.stack(means).float().mean(0) * snapshots, hierarchy.wanted)

    def _start(self, hierarchy: Hierarchy) -> dict[str, Nodes]:
        device = self.snapshot_input.weight.device
        positions = {kind: table[hierarchy.positions] for kind, table in self.positions.items()}
        years = torch.from_numpy(hierarchy.year_vectors).to(device)
        nodes = {SNAPSHOT: Nodes(self.snapshot_input(years + positions[SNAPSHOT]))}
        # Lin(x + P) = Lin(x) + W P, so each distinct vector and each position is mapped once.
        for kind, layer in self.inputs.maps.items():
            inputs = hierarchy.inputs[kind]
            text = torch.from_numpy(inputs.vectors).to(device)
            vectors = dense.linear(text, layer.weight, layer.bias)
            table = torch.cat([vectors, dense.linear(positions[kind], layer.weight)])
            nodes[kind] = Nodes(table, inputs.terms)
        return nodes


class Network(nn.Module):
    """The encoder, with heads for the count, its class and the contrast.

    The inputs are `text_width` wide, and the `settings` size the rest.
    """

    def __init__(self, text_width: int, settings: H2cglSettings) -> None:
        super().__init__()
        self.settings = settings
        width = settings.width
        self.encoder = Encoder(text_width, settings)
        self.regress, self.classify = (
            nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, outputs))
            for outputs in (1, CLASSES)
        )
        self.project = nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width))

    def start_at(self, level: float) -> None:
        """Make the first predictions lie around this `level`."""
        nn.init.constant_(self.regress.get_parameter("2.bias"), level)

    def loss(self, encoded: Tensor, labels: Tensor, classes: Tensor) -> Tensor:
        """The whole loss, given the targets' log `labels` and their `classes`.

        `encoded` has the shape (views, 2, targets, width): the targets, then their negatives. The
        second axis is 1 if there are none.
        """
        merged = encoded[:, 0].mean(0)
        loss = errors(self.settings.loss, self.regress(merged)[:, 0], labels).mean()
        loss = loss + self.settings.class_weight * cross_entropy(self.classify(merged), classes)
        if encoded.shape[1] == 1:
            return loss
        anchors, others = normalize(self.project(encoded), dim=-1)
        likeness = torch.einsum("atd,btd->tab", anchors, others) / self.settings.temperature
        contrast: Tensor = -likeness.log_softmax(2).diagonal(dim1=1, dim2=2).mean()
        return loss + self.settings.contrast_weight * contrast
