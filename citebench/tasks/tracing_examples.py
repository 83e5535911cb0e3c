"""What a source-tracing model receives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from citebench.corpus import Documents


@dataclass(frozen=True, eq=False)
class TracingQuery:
    """The papers of one year, all of whose `documents.references` are to be scored."""

    documents: Documents
    year: int
    _library: Callable[[], Documents]

    def __len__(self) -> int:
        return self.documents.references.height

    @cached_property
    def library(self) -> Documents:
        """All papers up to `year`, these among them, without labels."""
        return self._library()

    def answer(self, prediction: ArrayLike, **columns: ArrayLike) -> pl.DataFrame:
        """Key scores by id and slot; the higher, the likelier a source. Further `columns` are stored with them.

        Each is in the order of `documents.references`, or one value for all.
        """
        table = self.documents.references.select("id", "slot")
        for name, value in {"prediction": np.asarray(prediction, np.float64), **columns}.items():
            if np.shape(value) not in {(), (len(self),)}:
                raise ValueError(f"{name} has the shape {np.shape(value)}, not {(len(self),)}")
            table = table.with_columns(pl.Series(name, np.broadcast_to(value, len(self))))
        return table


@dataclass(frozen=True, eq=False)
class TracingExamples(TracingQuery):
    """A query with its labels: whether each reference is a source."""

    labels: NDArray[np.bool_]


class TracingTraining:
    """Labelled papers, as one set of examples for each year, oldest first. None of them is ever scored."""

    def __init__(self, examples: Callable[[str], list[TracingExamples]]) -> None:
        self._examples = examples

    @cached_property
    def train(self) -> list[TracingExamples]:
        return self._examples("train")

    @cached_property
    def valid(self) -> list[TracingExamples]:
        """The latest of them. Empty under `--split valid`, where these are the papers to be scored."""
        return self._examples("valid")

    @property
    def labelled(self) -> list[TracingExamples]:
        """Both, for a model that has nothing to choose."""
        return self.train + self.valid
