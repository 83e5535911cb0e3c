"""What a source-tracing model receives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from citebench.data.corpus import Documents
from citebench.tasks.predictions import answer_columns


@dataclass(frozen=True, eq=False)
class TracingQuery:
    """The `documents` of one `year`, all of whose `documents.references` are to be scored."""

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
        """Key scores by id and slot, as `Model.predict` returns them.

        Parameters
        ----------
        prediction
            The higher, the likelier a source. In the order of `documents.references`, with the
            shape (references,), or one number for all.
        **columns
            Further values to store beside it, in the same shape.
        """
        values = answer_columns(self.documents.references["id"], (len(self),), prediction, columns)
        return self.documents.references.select("id", "slot").hstack(pl.DataFrame(values))


@dataclass(frozen=True, eq=False)
class TracingExamples(TracingQuery):
    """A `TracingQuery` with its `labels`: whether each reference is a source."""

    labels: NDArray[np.bool_]


class TracingTraining:
    """Labelled papers, as one set for each year, oldest first. None is ever scored.

    `examples` gives the sets of a part, `train` or `valid`.
    """

    def __init__(self, examples: Callable[[str], list[TracingExamples]]) -> None:
        self._examples = examples

    @cached_property
    def train(self) -> list[TracingExamples]:
        """The older ones."""
        return self._examples("train")

    @cached_property
    def valid(self) -> list[TracingExamples]:
        """The latest ones. Empty under `--split valid`, which scores these papers."""
        return self._examples("valid")

    @property
    def labelled(self) -> list[TracingExamples]:
        """Both, for a model that has nothing to choose."""
        return self.train + self.valid
