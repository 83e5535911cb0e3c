"""The encoder of H²CGL, its heads and its losses."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, mse_loss, normalize

from citebench.kit.graph.layers import InputMaps, States
from citebench.kit.graph.schema import AUTHOR, DEFAULT_SCHEMA, PAPER
from citebench.kit.graph.snapshot import Snapshot
from citebench_h2cgl.hierarchy import Hierarchy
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
                for kind in (PAPER, *metadata, "snapshot")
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
        """A row for each target of a `hierarchy`. Shape: (targets, width)."""
        device = self.snapshot_input.weight.device
        positions = list(hierarchy.snapshots)
        starts = [self._start(hierarchy.snapshots[position], position) for position in positions]
        inputs, years = zip(*starts, strict=True)
        nodes = {kind: torch.cat([states[kind] for states in inputs]) for kind in inputs[0]}
        states = torch.cat(years).repeat_interleave(len(hierarchy.citations), dim=0)
        citations = torch.from_numpy(hierarchy.citations[:, positions][:, :, positions]).to(device)
        # A snapshot that does not exist has no link to another, so only the sum must leave it out.
        present = hierarchy.history.present(device)[:, positions, None]

        outputs = []
        layers = zip(self.readouts, self.across, self.outputs, strict=True)
        for depth, (readout, across, output) in enumerate(layers):
            block = hierarchy.blocks[depth] if depth < len(self.updates) else None
            read = readout(hierarchy, block, nodes[PAPER], states)
            if block:
                nodes = self.updates[depth](hierarchy, block, nodes, states)
            sequence = across(citations, read.unflatten(0, (len(positions), -1)).transpose(0, 1))
            states = sequence.transpose(0, 1).flatten(0, 1)
            outputs.append((output(sequence).float() * present).sum(1))
        return torch.stack(outputs).mean(0)

    def _start(self, snapshot: Snapshot, position: int) -> tuple[States, Tensor]:
        # Lin(x + P) = Lin(x) + W P, so the position is mapped once, not once for each node.
        nodes = {
            kind: states + linear(self.positions[kind][position], self.inputs.maps[kind].weight)
            for kind, states in self.inputs(snapshot).items()
        }
        year = torch.from_numpy(snapshot.graph.year_vector()).to(self.snapshot_input.weight.device)
        return nodes, self.snapshot_input(year + self.positions["snapshot"][position])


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
        loss = mse_loss(self.regress(merged)[:, 0], labels)
        loss = loss + self.settings.class_weight * cross_entropy(self.classify(merged), classes)
        if encoded.shape[1] == 1:
            return loss
        anchors, others = normalize(self.project(encoded), dim=-1)
        likeness = torch.einsum("atd,btd->tab", anchors, others) / self.settings.temperature
        contrast: Tensor = -likeness.log_softmax(2).diagonal(dim1=1, dim2=2).mean()
        return loss + self.settings.contrast_weight * contrast
