"""What the core needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Literal

import polars as pl

from citebench._support.arguments import check_value
from citebench._support.frames import as_frame
from citebench.data.datasets import Data, Dataset
from citebench.errors import CitebenchError, unknown_name
from citebench.hooks import Need
from citebench.metrics import Metric, measure
from citebench.tasks.exhibits import Exhibit
from citebench.tasks.predictions import join_truth

Metrics = dict[str, dict[str, int | float | None]]
_CHOICES = {"protocol": ("strict", "published"), "split": ("valid", "test")}


@dataclass(frozen=True)
class Options:
    """The user's choices about a task. None leaves a choice to the data.

    Attributes
    ----------
    protocol
        `strict`, or `published` for the windows of the task's paper.
    split
        `test`, or `valid` to develop without seeing a test score.
    test_year, horizon
        The last year that a model sees, and how many years it predicts.
    max_targets
        At most this many targets are taken from each cut.
    last_full_year
        The last year whose citations are complete.
    """

    protocol: Literal["strict", "published"] = "strict"
    split: str = "test"
    test_year: int | None = None
    horizon: int | None = None
    max_targets: int | None = None
    last_full_year: int | None = None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Options":
        """Options from `values` as a user gave them, by name."""
        known = [option.name for option in fields(cls)]
        for name in values.keys() - known:
            raise unknown_name("option", name, known)
        return cls(**values)

    def __post_init__(self) -> None:
        for option in fields(self):
            kind = str if option.name in _CHOICES else option.type
            value = check_value(option.name, getattr(self, option.name), kind)
            object.__setattr__(self, option.name, value)  # numpy's integers become Python's
        for name, known in _CHOICES.items():
            if getattr(self, name) not in known:
                raise unknown_name(name, getattr(self, name), known)
        for name in ("horizon", "max_targets"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise CitebenchError(f"{as_flag(name)} must be at least 1, not {value}.")


def as_flag(option: str) -> str:
    """An `option` of the Python API as the command line spells it."""
    return f"--{option.replace('_', '-')}"


class Task(ABC):
    """One task on one data set. A subclass opens its `data` and follows the user's `options`.

    Attributes
    ----------
    version
        Raise it when targets, truth or scoring change.
    key
        The columns that identify a prediction. One of them is `id`.
    metrics
        The `Metric`s that score it.
    ranked_by
        The name of the metric that orders a board, or None.
    baseline
        The naive model that a ranking or a backtest compares with, if there is one.
    predicts_counts
        Whether the truths are whole counts, so that a run may round its predictions.
    default_model
        The model that `predict` takes if the user names none.
    predictor
        The subclass of `citebench.Predictor` that `predict` works through, as `module:Class`.
        The default fits on `training`, and answers `queries`.
    predict_options
        The options of `predict` that the task takes, beyond the model's and the outputs.
    series
        If slices named `<series>_1`, `<series>_2` and so on form a curve, boards draw it.
    years
        The years in use, by name.
    data_facts
        Counts about the data, for the result record.
    remarks
        What a reader of the scores should know, such as defaults that the data decided.
    """

    version: ClassVar[int] = 1
    key: ClassVar[tuple[str, ...]] = ("id",)
    metrics: ClassVar[tuple[Metric, ...]] = ()
    ranked_by: ClassVar[str | None] = "male"
    baseline: ClassVar[str | None] = None
    predicts_counts: ClassVar[bool] = False
    default_model: ClassVar[str | None] = None
    predictor: ClassVar[str] = "citebench.forecasting.default:DefaultPredictor"
    predict_options: ClassVar[tuple[str, ...]] = ("horizon", "last_full_year", "max_targets")
    series: ClassVar[str | None] = None

    data_name: str
    simulated: bool
    fingerprint: str
    credit: str = ""

    def __init__(self, data: Data, options: Options) -> None:
        self.options = options
        self.years: dict[str, int] = {}
        self.data_facts: dict[str, Any] = {}
        self.remarks: list[str] = []

    def adopt(self, dataset: Dataset[Any]) -> None:
        """Take the name, credit, fingerprint and `simulated` of the `dataset`."""
        self.data_name, self.credit = dataset.name, dataset.credit
        self.simulated, self.fingerprint = dataset.corpus.simulated, dataset.fingerprint

    def refuse_options(self, *names: str) -> None:
        """Raise if the user gave one of the options with these `names`, which have no use."""
        for name in names:
            if getattr(self.options, name) != getattr(Options, name):
                raise CitebenchError(f"This task has no use for {as_flag(name)}.")

    @abstractmethod
    def training(self) -> Any:
        """The argument of the model's `fit`."""

    @abstractmethod
    def queries(self) -> Iterator[Any]:
        """The arguments of the model's `predict`, in order."""

    @abstractmethod
    def truth(self) -> pl.DataFrame:
        """The key, `truth`, and whatever `slices` needs, with a row for each target."""

    @cached_property
    def cached_truth(self) -> pl.DataFrame:
        """`truth()`, worked out once."""
        return as_frame(self.truth(), "The task's truth")

    def serve(self, model_task: str) -> None:  # noqa: B027
        """Called first. `model_task` is what the model was written for, which may be borrowed."""

    def provides(self, need: Need) -> bool:
        """Whether the data has what a model's spec names as a `need`."""
        return True

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        """The part of a model's `answer` that this task scores."""
        return answer

    def ask(self, predict: Callable[[Any], pl.DataFrame]) -> pl.DataFrame:
        """What `predict` answers to all queries, as one table."""
        answers = [self.convert(predict(query)) for query in self.queries()]
        return pl.concat(answers, how="vertical_relaxed")

    def shortened(self, answers: pl.DataFrame, digits: int) -> pl.DataFrame:
        """The `answers` with so many significant `digits`, which take less room."""
        return answers.with_columns(pl.selectors.float().round_sig_figs(digits))

    def with_truth(self, answers: pl.DataFrame) -> pl.DataFrame:
        """The truth with the `answers` beside it, which must hold exactly one for each target."""
        return join_truth(answers, self.cached_truth, self.key)

    @classmethod
    def slices(cls, table: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The parts of a `table` of truths and predictions that are scored besides the total."""
        return {}

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        """The metrics of the total and of each slice, from a `table` of truths and predictions."""
        parts = {"total": table, **cls.slices(table)}
        return {name: measure(cls.metrics, part) for name, part in parts.items()}

    @classmethod
    def ranking_metric(cls) -> Metric | None:
        """The metric that `ranked_by` names, or None if the task is not ranked."""
        found = next((metric for metric in cls.metrics if metric.name == cls.ranked_by), None)
        if cls.ranked_by and (found is None or found.lower_is_better is None):
            raise CitebenchError(
                f"{cls.__name__} is ranked by {cls.ranked_by!r}, but does not say which way is "
                "better. Give it a citebench.Metric of that name in its `metrics`."
            )
        return found

    @classmethod
    def predicted_counts(cls, table: pl.DataFrame) -> pl.DataFrame | None:
        """The rows of a `table` to draw as predicted against true counts, or None."""
        return None

    @classmethod
    def exhibits(cls, table: pl.DataFrame) -> dict[str, Exhibit]:
        """The figures and tables to show beside the scores of a `table`, by title."""
        return {}
