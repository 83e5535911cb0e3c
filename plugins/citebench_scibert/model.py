"""SciBERT and SPECTER as citebench models."""

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from citebench import CitebenchError, Corpus, Examples, Ints, Query
from citebench.kit.neural import NeuralModel, Part
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint
from citebench.kit.text import paper_texts
from citebench_scibert import settings as all_settings
from citebench_scibert.network import FrozenLayers, Regressor, by_length, split

_ADVICE = "Nothing is run in their place. `specter` is the same model on other weights; --set checkpoint=... takes any."


class Scibert(NeuralModel[pl.Series, list[Tensor]]):
    """Reads a paper's title and abstract, and nothing else."""

    Settings = all_settings.ScibertSettings
    settings: all_settings.ScibertSettings
    network: Regressor
    BUDGET = ("max_tokens",)
    PREDICTION_BATCH = 128

    @property
    def width(self) -> int:
        return self._width

    def prepare(self, cuts: list[Examples]) -> None:
        if not (paper_texts(cuts[0].corpus) != "").any():
            raise CitebenchError(
                f"This model reads only title and abstract, and no paper up to {cuts[0].year} has any."
            )
        self.notes.pretrained = self.settings.checkpoint

    def make_network(self) -> Regressor:
        settings = self.settings
        self._tokenizer, encoder = load_checkpoint(settings.checkpoint, _ADVICE)
        self._width, self._frozen = encoder.config.hidden_size, None
        self.notes.details["layers"] = encoder.config.num_hidden_layers
        if settings.max_tokens > (
            most := min(encoder.config.max_position_embeddings, self._tokenizer.model_max_length)
        ):
            raise CitebenchError(f"max_tokens is {settings.max_tokens}, but the checkpoint reads at most {most}.")
        if settings.train_layers:
            lower, encoder = split(encoder, settings.train_layers)
            self._frozen = FrozenLayers(lower, checkpoint_identity(settings.checkpoint), self.device, self.precision)
        return Regressor(encoder)

    def make_source(self, corpus: Corpus) -> pl.Series:
        return paper_texts(corpus)

    def study(self, source: pl.Series, cuts: list[Examples]) -> None:
        torch.nn.init.constant_(self.network.head.bias, np.log1p(np.concatenate([cut.labels for cut in cuts])).mean())

    def make_parts(
        self, source: pl.Series, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[list[Tensor]]]:
        texts = source.gather(query.rows[chosen]).to_list()
        tokens = self._tokenizer(texts, truncation=True, max_length=self.settings.max_tokens)["input_ids"]
        rows = self._frozen.states(tokens) if self._frozen else [torch.tensor(row) for row in tokens]
        return [Part([rows[position] for position in group], query, chosen[group]) for group in by_length(tokens)]

    def outputs(self, part: Part[list[Tensor]]) -> dict[str, Tensor]:
        return {"prediction": self.network(part.inputs)}

    def loss(self, part: Part[list[Tensor]]) -> Tensor:
        return mse_loss(self.network(part.inputs), part.log_labels(self.device))

    def shortfalls(self) -> list[str]:
        trained, layers = self.settings.train_layers, self.notes.details["layers"]
        return [f"only the top {trained} of {layers} layers train"] * bool(trained) + super().shortfalls()


class Specter(Scibert):
    Settings = all_settings.SpecterSettings


class CohortScibert(Scibert):
    Settings = all_settings.CohortScibertSettings


class CohortSpecter(Scibert):
    Settings = all_settings.CohortSpecterSettings
