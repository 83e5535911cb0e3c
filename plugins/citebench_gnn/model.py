"""`gnn` as a citebench model."""

import numpy as np
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from citebench import Ints, Query
from citebench.kit.graph.model import History, SharedGraphModel, select_each
from citebench.kit.graph.neighbourhood import shared_graph
from citebench.kit.graph.timeline import Timeline
from citebench.kit.neural import Part
from citebench_gnn.network import RELATIONS, Network
from citebench_gnn.settings import GnnSettings


class Gnn(SharedGraphModel[History]):
    """Reads each target's own node, in a graph that all targets of a step share."""

    Settings = GnnSettings
    settings: GnnSettings
    network: Network

    def make_network(self) -> Network:
        return Network(self.text_width, self.settings)

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[History]]:
        targets = query.rows[chosen]
        graphs = self.window(source, query) if self.settings.gru else source.window(query.year, 1)
        snapshots = [
            shared_graph(selection, len(self.network.layers), self.fanout, RELATIONS)
            if selection
            else None
            for selection in select_each(graphs, targets, first_hop=0)
        ]
        return [Part(History(targets, snapshots), query, chosen)]

    def loss(self, part: Part[History]) -> Tensor:
        return smooth_l1_loss(self.network(part.inputs), part.log_labels(self.device), beta=0.1)

    def outputs(self, part: Part[History]) -> dict[str, Tensor]:
        return {"prediction": self.network(part.inputs)}
