"""SciBERT, SPECTER and SPECTER2 as citebench models."""

from typing import ClassVar

import numpy as np
import polars as pl
import torch
from torch import Tensor

from citebench import Examples, Ints, Query
from citebench.kit.fine_tuned import FineTunedModel, Texts
from citebench.kit.heads import mean_log_label
from citebench.kit.losses import errors
from citebench.kit.neural import Learned, Part
from citebench_scibert.network import Regressor
from citebench_scibert.reader import Reader
from citebench_scibert.settings import (
    CohortScibertSettings,
    CohortSpecter2Settings,
    CohortSpecterSettings,
    ScibertSettings,
    Specter2Settings,
    SpecterSettings,
)


class Scibert(FineTunedModel[Reader]):
    """Reads a paper's title and abstract, and nothing else.

    Attributes
    ----------
    separator
        What stands between the two. A saved model of version 1 learned with the default.
    """

    Settings: ClassVar[type[ScibertSettings]] = ScibertSettings
    settings: ScibertSettings
    network: Regressor
    separator: Learned[str] = ". "

    def make_reader(self) -> Reader:
        """Load the checkpoint that the settings name."""
        return Reader(self.settings, self.device)

    def study(self, source: pl.DataFrame, cuts: list[Examples]) -> None:
        """Start at the mean label of the `cuts`. No `source` is needed."""
        self.separator = self.reader.separator
        torch.nn.init.constant_(self.network.head.bias, mean_log_label(cuts))

    def make_parts(
        self, source: pl.DataFrame, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> list[Part[Texts]]:
        """The texts in `source` of the `chosen` targets of a `query`. No `rng` is needed."""
        joined = pl.concat_str(pl.all(), separator=self.separator, ignore_nulls=True)
        texts = source[query.rows[chosen]].select(joined).to_series().to_list()
        return [Part(rows, query, chosen[group]) for group, rows in self.reader.encode(texts)]

    def outputs(self, part: Part[Texts]) -> dict[str, Tensor]:
        """The predictions for a `part`."""
        return {"prediction": self.network(part.inputs)}

    def loss(self, part: Part[Texts]) -> Tensor:
        """The error of a `part`."""
        logs, labels = self.network(part.inputs), part.log_labels(self.device)
        return errors(self.settings.loss, logs, labels).mean()

    def shortfalls(self) -> list[str]:
        """Each way in which the training had less than the paper's, frozen layers among them."""
        return self.reader.shortfalls() + super().shortfalls()


class Specter(Scibert):
    """The same with SPECTER's weights."""

    Settings = SpecterSettings


class Specter2(Scibert):
    """The same with SPECTER2's base weights."""

    Settings = Specter2Settings


class CohortScibert(Scibert):
    """SciBERT for cold start."""

    Settings = CohortScibertSettings


class CohortSpecter(Scibert):
    """SPECTER for cold start."""

    Settings = CohortSpecterSettings


class CohortSpecter2(Scibert):
    """SPECTER2 for cold start."""

    Settings = CohortSpecter2Settings
