"""BA-Cite as a citebench model."""

import json
import os
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from citebench import CitebenchError, Corpus, Examples, Ints, Query
from citebench.kit.neural import NeuralModel, Part
from citebench_ba_cite.agents import Agents
from citebench_ba_cite.graph import RELATIONS, WITHOUT_VENUES, Births
from citebench_ba_cite.language import Judge
from citebench_ba_cite.network import CONTROLLABLE, Batch, Network
from citebench_ba_cite.ranking import VenueRanking
from citebench_ba_cite.settings import URL_VARIABLE, BaCiteSettings


class BaCite(NeuralModel[Births, Batch]):
    """Each step trains on papers of one cohort, in the graph of their own year."""

    Settings = BaCiteSettings
    settings: BaCiteSettings
    network: Network
    BUDGET = ("width", "fanout")
    PREDICTION_BATCH = 1024
    ranking: VenueRanking | None = None

    @property
    def width(self) -> int:
        return self.settings.width

    @cached_property
    def agents(self) -> Agents:
        settings = self.settings
        judge = (
            Judge(settings.language_model, settings.language_url, self.device)
            if settings.language_model
            else None
        )
        return Agents(settings.agents, self.ranking, judge)

    def prepare(self, cuts: list[Examples]) -> None:
        self.notes.pretrained = self.settings.language_model
        self.notes.details["reference_year"] = cuts[0].year
        if path := self.settings.venue_ranking:
            self.ranking = VenueRanking.read(path)
            venues = cuts[0].corpus.papers["venue"].drop_nulls().unique()
            matched = sum(self.ranking.mark(venue) is not None for venue in venues)
            if not matched:
                raise CitebenchError(
                    f"None of the {len(venues)} venues up to {cuts[0].year} is in the ranking {path}."
                )
            self.notes.details["venues_ranked"] = f"{matched} of {len(venues)}"

    def make_network(self) -> Network:
        return Network(self.settings)

    def make_source(self, corpus: Corpus) -> Births:
        births = Births(corpus, self.agents, self.notes.details["reference_year"])
        births.graph(
            corpus.last_full_year
        )  # now, not in the batch builder's thread, where Ctrl-C could not stop it
        return births

    def study(self, source: Births, cuts: list[Examples]) -> None:
        labels = np.concatenate([cut.labels for cut in cuts])
        self._quartiles = np.quantile(labels, [0.25, 0.5, 0.75])
        torch.nn.init.constant_(self.network.predict.out.bias, np.log1p(labels).mean())

    def make_parts(
        self, source: Births, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Batch]]:
        graph, rows, fanout = source.graph(query.year), query.rows[chosen], self.settings.fanout
        without_venues = (
            graph.around(rows, WITHOUT_VENUES, fanout) if self.settings.two_stage else None
        )
        batch = Batch(
            graph.around(rows, RELATIONS, fanout),
            without_venues,
            torch.from_numpy(graph.venue_scores[rows]),
        )
        return [Part(batch, query, chosen)]

    def loss(self, part: Part[Batch]) -> Tensor:
        quartiles = torch.from_numpy(np.searchsorted(self._quartiles, part.labels)).to(self.device)
        return self.network.loss(
            part.inputs, torch.from_numpy(part.labels).to(self.device, torch.float32), quartiles
        )

    def outputs(self, part: Part[Batch]) -> dict[str, Tensor]:
        outputs = self.network(part.inputs)
        effects = {
            f"what_if_{name}": effect
            for name, effect in zip(CONTROLLABLE, outputs.effects.T, strict=True)
        }
        exposure = {"exposure": outputs.exposure[:, 0]} if self.settings.two_stage else {}
        return {"prediction": outputs.logs, **exposure, **effects}

    def shortfalls(self) -> list[str]:
        offline = (
            []
            if self.settings.language_model
            else ["offline stand-ins for the language-model agents"]
        )
        return offline + super().shortfalls()

    def write_state(self, folder: Path) -> None:
        if self.ranking:
            (folder / "ranking.json").write_text(json.dumps(self.ranking.marks))
        super().write_state(folder)

    def read_state(self, folder: Path) -> None:
        url = self.settings.language_url
        if url and os.environ.get(URL_VARIABLE) != url:
            raise CitebenchError(
                f"This model sends papers and your key to {url}. To allow that, set {URL_VARIABLE} to it."
            )
        if self.settings.venue_ranking:
            self.ranking = VenueRanking(json.loads((folder / "ranking.json").read_bytes()))
        super().read_state(folder)
