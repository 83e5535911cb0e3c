"""SciBERT and SPECTER as citebench models."""

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from citebench import CitebenchError, Corpus, Examples, Ints, Query
from citebench.kit.neural import NeuralModel, Part
from citebench.kit.text import paper_texts
from citebench_scibert import settings as all_settings
from citebench_scibert.reader import Reader


class Scibert(Reader, NeuralModel[pl.Series, list[Tensor]]):
    """Reads a paper's title and abstract, and nothing else."""

    Settings = all_settings.ScibertSettings
    settings: all_settings.ScibertSettings
    PREDICTION_BATCH = 128

    def prepare(self, cuts: list[Examples]) -> None:
        if not (paper_texts(cuts[0].corpus) != "").any():
            raise CitebenchError(
                f"This model reads only title and abstract, and no paper up to {cuts[0].year} has any."
            )

    def make_source(self, corpus: Corpus) -> pl.Series:
        return paper_texts(corpus)

    def study(self, source: pl.Series, cuts: list[Examples]) -> None:
        torch.nn.init.constant_(
            self.network.head.bias, np.log1p(np.concatenate([cut.labels for cut in cuts])).mean()
        )

    def make_parts(
        self, source: pl.Series, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[list[Tensor]]]:
        texts = source.gather(query.rows[chosen]).to_list()
        return [Part(rows, query, chosen[group]) for group, rows in self.encode(texts)]

    def outputs(self, part: Part[list[Tensor]]) -> dict[str, Tensor]:
        return {"prediction": self.network(part.inputs)}

    def loss(self, part: Part[list[Tensor]]) -> Tensor:
        return mse_loss(self.network(part.inputs), part.log_labels(self.device))


class Specter(Scibert):
    Settings = all_settings.SpecterSettings


class CohortScibert(Scibert):
    Settings = all_settings.CohortScibertSettings


class CohortSpecter(Scibert):
    Settings = all_settings.CohortSpecterSettings
