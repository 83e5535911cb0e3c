"""H²CGL as a citebench model."""

import numpy as np
import torch
from torch import Tensor

from citebench import Examples, Ints, Query
from citebench.kit.devices import autocast
from citebench.kit.graph.model import GraphModel, History, select_each
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.kit.neural import Part
from citebench_h2cgl.hierarchy import Hierarchy, fixed_draws, snapshot_citations
from citebench_h2cgl.negatives import Negatives
from citebench_h2cgl.network import Network
from citebench_h2cgl.settings import H2cglSettings

_DEFAULT_BOUND_QUANTILES = (0.7, 0.95)


class H2cgl(GraphModel[Hierarchy]):
    """Trains on two views of each target and of a hard negative; predicts from the intact graph."""

    Settings = H2cglSettings
    settings: H2cglSettings
    network: Network
    BUDGET = ("width", "layers", "first_hop", "snapshots")
    PREDICTION_BATCH = 1024
    PART_NUMBERS = 800_000

    def make_network(self) -> Network:
        return Network(self.text_width, self.settings)

    def study(self, source: Timeline, cuts: list[Examples]) -> None:
        super().study(source, cuts)
        self.network.start_at(np.log1p(cuts[0].labels).mean())
        quantiles = np.quantile(cuts[0].labels, _DEFAULT_BOUND_QUANTILES, method="higher").clip(1)
        self._bounds = self.settings.class_bounds or (
            int(quantiles[0]),
            int(max(quantiles[1], quantiles[0] + 1)),
        )
        self.notes.details["class_bounds"] = list(self._bounds)
        # A count on a bound belongs to the lower class but the higher level.
        self._negatives = {
            cut.year: Negatives(
                source.graph(cut.year),
                cut.rows,
                np.searchsorted(self._bounds, cut.labels, side="right"),
            )
            for cut in cuts
        }

    def make_parts(
        self, source: Timeline, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Hierarchy]]:
        graphs, rows = self.window(source, query), query.rows[chosen]
        papers = [rows]
        if (
            rng
            and self.settings.contrast_weight
            and (negatives := self._negatives[query.year]).exist
        ):
            papers.append(np.array([negatives.draw(row, rng) for row in rows]))
        sizes = np.sum(
            [self.subgraph_sizes(graphs, group, self.settings.first_hop) for group in papers],
            axis=0,
        )
        return [
            Part(
                self._hierarchy(
                    graphs, np.concatenate([group[run] for group in papers]), augment=bool(rng)
                ),
                query,
                chosen[run],
            )
            for run in self.split_by_size(sizes * (2 if rng else 1))
        ]

    def _hierarchy(
        self, graphs: list[YearGraph | None], targets: Ints, *, augment: bool
    ) -> Hierarchy:
        settings = self.settings
        selections = select_each(graphs, targets, settings.first_hop)
        citations = snapshot_citations(selections, len(targets))
        if augment:
            view_keys = np.concatenate([2 * targets, 2 * targets + 1])
            targets, citations = np.tile(targets, 2), np.tile(citations, (2, 1, 1))
            little_cited = np.full(len(targets), -1.0)
            selections = [
                whole
                and whole.drop(
                    settings.drop_rate,
                    little_cited,
                    fixed_draws(whole, view_keys, self.context.seed),
                )
                for whole in select_each(graphs, targets, settings.first_hop)
            ]
        snapshots = [
            separate_subgraphs(selection, settings.layers - 1) if selection else None
            for selection in selections
        ]
        return Hierarchy.join(History(targets, snapshots), citations)

    def loss(self, part: Part[Hierarchy]) -> Tensor:
        classes = torch.from_numpy(np.searchsorted(self._bounds, part.labels)).to(self.device)
        encoded = self.network.encoder(part.inputs).unflatten(0, (2, -1, len(part.chosen)))
        with autocast(self.device, "float32"):
            return self.network.loss(encoded, part.log_labels(self.device), classes)

    def outputs(self, part: Part[Hierarchy]) -> dict[str, Tensor]:
        encoded = self.network.encoder(part.inputs)
        with autocast(self.device, "float32"):
            return {"prediction": self.network.regress(encoded)[:, 0]}
