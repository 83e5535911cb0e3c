"""`gnn` as a citebench model."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from citebench import Corpus, Examples, Ints, Query
from citebench.kit.graph.model import History, Sampler
from citebench.kit.graph.timeline import Timeline
from citebench.kit.neural import Learned, NeuralModel, Part
from citebench_gnn.network import SCHEMA, Network
from citebench_gnn.settings import CohortGnnSettings, GnnSettings

# Below this error the loss is squared.
_SMOOTHING = 0.1


class Gnn(NeuralModel[Timeline, History]):
    """Reads each target's own node, in a graph that all targets of a step share."""

    Settings: ClassVar[type[GnnSettings]] = GnnSettings
    PREDICTION_BATCH = 20_000
    ONE_SOURCE = True
    settings: GnnSettings
    network: Network
    sampler: Learned[Sampler]

    def prepare(self, cuts: list[Examples]) -> None:
        """Settle the sampler on the latest of the `cuts`."""
        settings = self.settings
        self.sampler = Sampler.for_shared_graphs(
            cuts[0].corpus, settings.snapshots, settings.width, settings.fanout
        )
        self.notes.details |= self._window_sampler().details()

    def make_source(self, corpus: Corpus) -> Timeline:
        """The yearly graphs of a `corpus`."""
        return Timeline(corpus, self.text.vectors(corpus), SCHEMA)

    def make_network(self) -> Network:
        """A new network."""
        return Network(self.text.width, self.settings)

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[History]]:
        """The graphs in `source` around the `chosen` targets of a `query`. No `rng` is needed."""
        targets, layers = query.rows[chosen], len(self.network.layers)
        history = self._window_sampler().shared_history(source, query.year, targets, layers)
        return [Part(history, query, chosen)]

    def loss(self, part: Part[History]) -> Tensor:
        """The smooth absolute error of a `part`."""
        logs, labels = self.outputs(part)["prediction"], part.log_labels(self.device)
        scored = torch.from_numpy(part.query.scored[part.chosen]).to(self.device)
        return smooth_l1_loss(logs[scored], labels[scored], beta=_SMOOTHING)

    def outputs(self, part: Part[History]) -> dict[str, Tensor]:
        """The predictions for a `part`."""
        logs = self.network(part.inputs)
        return {"prediction": logs if part.query.stepwise else logs[:, 0]}

    def _window_sampler(self) -> Sampler:
        """Without the GRU, only the last year is read."""
        if self.settings.gru:
            return self.sampler
        return replace(self.sampler, snapshots=1, trained_snapshots=1)


class SequenceGnn(Gnn):
    """The head has an output for each step."""

    steps: Learned[int]

    def prepare(self, cuts: list[Examples]) -> None:
        """Also settle the number of outputs on the latest of the `cuts`."""
        super().prepare(cuts)
        self.steps = cuts[0].horizon

    def make_network(self) -> Network:
        """A new network."""
        return Network(self.text.width, self.settings, self.steps)


class CohortGnn(Gnn):
    """For cold start. Each cohort has its own graph, which hides the citations to it."""

    Settings = CohortGnnSettings
    ONE_SOURCE = False
