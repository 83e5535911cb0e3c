"""`dppdcc-shared`, our variant: each year's graph is encoded once for all the targets of a step."""

import numpy as np
import polars as pl

from citebench import Ints, Query
from citebench.kit.graph.model import History, SharedGraphModel, select_each
from citebench.kit.graph.neighbourhood import shared_graph
from citebench.kit.graph.snapshot import Snapshot
from citebench.kit.graph.timeline import PAPER, Timeline
from citebench.kit.neural import Part
from citebench_dppdcc.model import DisentanglingModel, Views
from citebench_dppdcc.settings import SharedSettings


class SharedDppdcc(DisentanglingModel, SharedGraphModel[Views]):
    """Only the readout is per target, so there is no mixer, and a view drops papers from the whole graph."""

    Settings = SharedSettings
    settings: SharedSettings
    SHARED = True

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Views]]:
        settings, targets = self.settings, query.rows[chosen]
        selections = select_each(self.window(source, query), targets, settings.first_hop)
        intact = [
            shared_graph(selection, settings.layers, self.fanout) if selection else None
            for selection in selections
        ]
        views = [intact]
        # The two views would triple the cost of every step, so only some steps have them.
        if rng and "diffusion" in settings.parts and rng.random() < settings.augment_share:
            views += [
                [snapshot and self._augment(snapshot, sign, rng) for snapshot in intact]
                for sign in (-1, 1)
            ]
        return [Part([History(targets, view) for view in views], query, chosen)]

    def _augment(self, snapshot: Snapshot, sign: int, rng: np.random.Generator) -> Snapshot:
        # By rank: the softmax of raw counts would take a single paper from a whole graph.
        ranks = pl.Series(sign * snapshot.graph.counts[snapshot.inputs[PAPER]]).rank().to_numpy()
        return snapshot.without(
            rng.random(len(ranks)) < self.settings.drop_rate * ranks / ranks.mean()
        )
