"""NAIP as a citebench model."""

from typing import ClassVar

import numpy as np
import polars as pl
import torch
from torch import Tensor

from citebench import Examples, Floats, Ints, Query
from citebench.kit.fine_tuned import FineTunedModel, Texts
from citebench.kit.losses import errors
from citebench.kit.neural import Learned, Part
from citebench_language.decoder import Scorer
from citebench_language.reader import Reader
from citebench_language.settings import NaipSettings

_LEAST_SCALE = 0.1
# LLaMA-3-8B has a little more, without its output layer.
_PAPERS_PARAMETERS = 7.5e9
# A score of 1 would stand for infinitely many citations.
_MARGIN = 0.001


def scale_of(labels: Ints) -> float:
    """The mean of the exponential law that fits a cohort's `labels`."""
    return max(float(labels.mean()), _LEAST_SCALE)


def scores_of(labels: Ints) -> Floats:
    """For each of a cohort's `labels`, the share of its exponential law that lies below it."""
    return -np.expm1(-labels / scale_of(labels))


class Naip(FineTunedModel[Reader]):
    """Learns where a paper stands in its cohort, from its title and abstract.

    Attributes
    ----------
    scale
        That of the latest training cohort. It turns a score into a count, since the scale of the
        papers to predict lies in the future.
    """

    Settings: ClassVar[type[NaipSettings]] = NaipSettings
    settings: NaipSettings
    network: Scorer
    scale: Learned[float]

    def prepare(self, cuts: list[Examples]) -> None:
        """Take the scale of the latest of the `cuts`."""
        super().prepare(cuts)
        self.scale = scale_of(cuts[0].labels)

    def make_reader(self) -> Reader:
        """Load the checkpoint that the settings name."""
        return Reader(self.settings, self.device)

    def study(self, source: pl.DataFrame, cuts: list[Examples]) -> None:
        """Start at the mean score of the `cuts`. No `source` is needed."""
        mean = np.concatenate([scores_of(cut.labels) for cut in cuts]).mean()
        torch.nn.init.constant_(self.network.head.bias, torch.tensor(mean).logit(_MARGIN).item())

    def make_parts(
        self, source: pl.DataFrame, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Texts]]:
        """The prompts from `source` for the `chosen` targets of a `query`. No `rng` is needed."""
        groups = self.reader.encode(source[query.rows[chosen]])
        return [Part(rows, query, chosen[group]) for group, rows in groups]

    def outputs(self, part: Part[Texts]) -> dict[str, Tensor]:
        """The predictions for a `part`."""
        scores = self.network(part.inputs).clamp(max=1 - _MARGIN)
        return {"prediction": torch.log1p(-self.scale * torch.log1p(-scores))}

    def loss(self, part: Part[Texts]) -> Tensor:
        """The error of the scores of a `part`."""
        assert isinstance(part.query, Examples)
        wanted = torch.from_numpy(scores_of(part.query.labels)[part.chosen]).float()
        return errors(self.settings.loss, self.network(part.inputs), wanted.to(self.device)).mean()

    def shortfalls(self) -> list[str]:
        """Each way in which the training had less than the paper's, the checkpoint among them."""
        shortfalls = []
        if self.reader.parameters < _PAPERS_PARAMETERS:
            shortfalls.append(f"{self.reader.parameters:,} parameters (paper: LLaMA-3-8B)")
        if (trained := self.settings.train_layers) and trained < self.reader.layers:
            shortfalls.append(f"LoRA in only the top {trained} of {self.reader.layers} layers")
        return shortfalls + super().shortfalls()
