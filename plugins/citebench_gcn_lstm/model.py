"""GCN-LSTM as a citebench model."""

from collections.abc import Callable
from functools import cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from citebench import CitebenchError, Corpus, Examples, Ints, Query
from citebench.kit.neural import Part
from citebench.kit.text.model import TextModel
from citebench_gcn_lstm.features import WIDTHS, Year
from citebench_gcn_lstm.network import Batch, Network
from citebench_gcn_lstm.settings import GcnLstmSettings

Years = Callable[[int], Year | None]


class GcnLstm(TextModel[Years, Batch]):
    """To forecast, the last year's state predicts every step. Under the paper's protocol each year predicts its own."""

    Settings = GcnLstmSettings
    settings: GcnLstmSettings
    network: Network
    BUDGET: ClassVar[tuple[str, ...]] = ("width", "lstm_width")
    PREDICTION_BATCH = 1024
    GRAPH: ClassVar[bool] = True
    LSTM: ClassVar[bool] = True

    @property
    def reads_text(self) -> bool:
        return "abstract" in self.settings.features

    def prepare(self, cuts: list[Examples]) -> None:
        if (
            cuts[0].same_year
            and "window" in self.settings.model_fields_set
            and self.settings.window != cuts[0].horizon
        ):
            raise CitebenchError(
                f"Under the published protocol the task sets the window. Use --horizon {self.settings.window}."
            )
        super().prepare(cuts)
        self.notes.details["outputs"] = 1 if cuts[0].same_year else cuts[0].horizon

    def make_network(self) -> Network:
        inputs = self.text_width + sum(
            width for name, width in WIDTHS.items() if name in self.settings.features
        )
        return Network(
            inputs, self.notes.details["outputs"], self.settings, graph=self.GRAPH, lstm=self.LSTM
        )

    def make_source(self, corpus: Corpus) -> Years:
        text, sets = self.text_vectors(corpus), self.settings.features
        return cache(
            lambda year: Year(corpus.cut(year), text, sets) if year >= corpus.years[0] else None
        )

    def study(self, source: Years, cuts: list[Examples]) -> None:
        torch.nn.init.constant_(
            self.network.out.bias, np.log1p(cuts[0].labels[cuts[0].scored]).mean()
        )

    def make_parts(
        self, source: Years, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Batch]]:
        window = query.horizon if query.same_year else self.settings.window if self.LSTM else 1
        years = [source(year) for year in range(query.year - window + 1, query.year + 1)]
        return [Part(Batch.of(years, query.rows[chosen], graph=self.GRAPH), query, chosen)]

    def outputs(self, part: Part[Batch]) -> dict[str, Tensor]:
        logs = self.network(part.inputs)
        return {"prediction": logs[:, :, 0] if part.query.same_year else logs[:, -1]}

    def loss(self, part: Part[Batch]) -> Tensor:
        scored = torch.from_numpy(part.query.scored[part.chosen]).to(self.device)
        errors = (self.outputs(part)["prediction"] - part.log_labels(self.device)).abs()
        return (errors * scored).sum() / scored.sum()


class Gcn(GcnLstm):
    """A linear map on the GCN's output."""

    BUDGET = ("width",)
    LSTM = False


class Lstm(GcnLstm):
    """The LSTM on the paper's own features."""

    BUDGET = ("lstm_width",)
    GRAPH = False
