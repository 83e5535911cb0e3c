"""The base of networks that fine-tune a checkpoint on the papers' titles and abstracts."""

from abc import abstractmethod
from typing import Generic, Protocol, TypeVar

import polars as pl
from torch import Tensor, nn

from citebench.data.corpus import Corpus
from citebench.kit.neural import NeuralModel
from citebench.kit.pretrained import require_text
from citebench.tasks import Examples

# The tokens of each text, or their states after the frozen layers.
Texts = list[Tensor]


class CheckpointReader(Protocol):
    """A loaded checkpoint."""

    @property
    def checkpoint(self) -> str:
        """Its name on the Hugging Face Hub, or its folder."""

    @property
    def width(self) -> int:
        """The width of its states."""

    @property
    def network(self) -> nn.Module:
        """The part of it that trains."""


SomeReader = TypeVar("SomeReader", bound=CheckpointReader)


class FineTunedModel(NeuralModel[pl.DataFrame, Texts], Generic[SomeReader]):
    """Reads each paper's title and abstract and nothing else, so one source serves all years.

    A subclass has `make_reader` in place of `make_network`, and a setting `max_tokens`.

    Attributes
    ----------
    reader
        What `make_reader` returned.
    """

    BUDGET = ("max_tokens",)
    PREDICTION_BATCH = 128
    ONE_SOURCE = True
    reader: SomeReader

    @abstractmethod
    def make_reader(self) -> SomeReader:
        """Load the checkpoint that the settings name."""

    @property
    def width(self) -> int:
        """The width of the checkpoint."""
        return self.reader.width

    def prepare(self, cuts: list[Examples]) -> None:
        """Refuse `cuts` without any text."""
        require_text(cuts[0].corpus)

    def make_network(self) -> nn.Module:
        """Load the checkpoint, and return the part of it that trains."""
        self.reader = self.make_reader()
        self.notes.pretrained = self.reader.checkpoint
        return self.reader.network

    def make_source(self, corpus: Corpus) -> pl.DataFrame:
        """The title and abstract of each paper of a `corpus`."""
        return corpus.papers.select("title", "abstract")
