"""What the runner needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import polars as pl

from citebench.datasets import Data, Dataset
from citebench.errors import CitebenchError, unknown_name

Metrics = dict[str, dict[str, int | float | None]]


@dataclass(frozen=True)
class Options:
    """The user's choices about a task. None leaves a choice to the data."""

    protocol: Literal["strict", "published"] = "strict"
    split: str = "test"
    test_year: int | None = None
    horizon: int | None = None
    max_targets: int | None = None
    last_full_year: int | None = None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Options":
        for name in values.keys() - cls.__dataclass_fields__.keys():
            raise unknown_name("option", name, cls.__dataclass_fields__)
        return cls(**values)

    def __post_init__(self) -> None:
        for name, known in (("protocol", ("strict", "published")), ("split", ("valid", "test"))):
            if getattr(self, name) not in known:
                raise unknown_name(name, getattr(self, name), known)
        for name in ("horizon", "max_targets"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise CitebenchError(f"--{name.replace('_', '-')} must be at least 1, not {value}.")


class Task(ABC):
    """One task on one data set. Raise `version` when targets, truth or scoring change.

    Attributes
    ----------
    key
        The columns that identify a prediction.
    ranked_by
        The metric of the `total` slice that orders a board.
    years
        The years in use, by name.
    data_facts
        Counts about the data for the result record.
    remarks
        What a reader of the scores should know, such as defaults that the data decided.
    """

    version: ClassVar[int]
    key: ClassVar[tuple[str, ...]] = ("id",)
    ranked_by: ClassVar[str | None] = "male"

    data_name: str
    simulated: bool
    fingerprint: str
    years: dict[str, int]
    data_facts: dict[str, Any]
    remarks: list[str]
    credit: str = ""

    def __init__(self, data: Data, options: Options) -> None:
        self.options = options

    def adopt(self, dataset: Dataset[Any]) -> None:
        """Take the name, credit, fingerprint and `simulated` of the data."""
        self.data_name, self.credit = dataset.name, dataset.credit
        self.simulated, self.fingerprint = dataset.corpus.simulated, dataset.corpus.fingerprint()

    def serve(self, model_task: str) -> None:  # noqa: B027
        """Called first, with the task that the model was written for: this one, or the one that it borrows from."""

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        """The part of a model's answer that this task scores."""
        return answer

    @abstractmethod
    def training(self) -> Any:
        """The argument of the model's `fit`."""

    @abstractmethod
    def queries(self) -> Iterator[Any]:
        """The arguments of the model's `predict`, in order."""

    def ask(self, predict: Callable[[Any], pl.DataFrame]) -> pl.DataFrame:
        """A model's answers to all queries, as one table."""
        return pl.concat([self.convert(predict(query)) for query in self.queries()], how="vertical_relaxed")

    @classmethod
    def exhibits(cls, table: pl.DataFrame) -> dict[str, str | pl.DataFrame]:
        """What is worth showing beside the scores, by title: SVG figures and tables."""
        return {}

    def refuse_options(self, *names: str) -> None:
        """Raise if one of these options, which mean nothing to the task, was given."""
        for name in names:
            if getattr(self.options, name) != getattr(Options, name):
                raise CitebenchError(f"This task has no use for --{name.replace('_', '-')}.")

    @abstractmethod
    def truth(self) -> pl.DataFrame:
        """The key, `truth` and the slices of every target."""

    @classmethod
    @abstractmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        """The metrics of each slice, from the truth's columns and `prediction` alone."""
