"""`dppdcc-shared`, our variant: each year's graph is encoded once for all the targets of a step."""

import numpy as np
import polars as pl

from citebench import Corpus, Ints, Query
from citebench.kit.graph.model import History, Sampler
from citebench.kit.graph.schema import PAPER
from citebench.kit.graph.snapshot import Snapshot
from citebench.kit.graph.timeline import Timeline
from citebench.kit.neural import Part
from citebench_dppdcc.model import DisentanglingModel, Views
from citebench_dppdcc.settings import SharedSettings


class SharedDppdcc(DisentanglingModel):
    """Only the readout is per target, so there is no mixer, and a view thins the whole graph."""

    Settings = SharedSettings
    SHARED = True
    # Even a fifth of these reach nearly every paper of a million, so more cost little more.
    PREDICTION_BATCH = 100_000
    settings: SharedSettings

    def make_sampler(self, cut: Corpus) -> Sampler:
        """The sampler of shared graphs, given the latest training `cut`."""
        settings = self.settings
        return Sampler.for_shared_graphs(cut, settings.snapshots, settings.width, settings.fanout)

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Views]]:
        """The graphs in `source` of the `chosen` targets of a `query`; with `rng`, maybe views."""
        settings, targets = self.settings, query.rows[chosen]
        intact = self.sampler.shared_history(
            source, query.year, targets, settings.layers, settings.first_hop
        )
        views = [intact]
        # The two views would triple the cost of every step, so only some steps have them.
        if rng and "diffusion" in settings.parts and rng.random() < settings.augment_share:
            for sign in (-1, 1):
                snapshots = [each and self._augment(each, sign, rng) for each in intact.snapshots]
                views.append(History(targets, snapshots))
        return [Part(views, query, chosen)]

    def _augment(self, snapshot: Snapshot, sign: int, rng: np.random.Generator) -> Snapshot:
        # By rank: the softmax of raw counts would take a single paper from a whole graph.
        ranks = pl.Series(sign * snapshot.graph.counts[snapshot.inputs[PAPER]]).rank().to_numpy()
        chances = self.settings.drop_rate * ranks / ranks.mean()
        return snapshot.without(rng.random(len(ranks)) < chances)
