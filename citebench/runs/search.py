"""The record of a search: its trials, their scores and the winner."""

import math
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, computed_field, model_validator

from citebench._support.files import write_text
from citebench.errors import CitebenchError
from citebench.metrics.metric import signed_loss
from citebench.runs.record import Result, reading_record

FORMAT = 1
FOLDER = "searches"
# For each window's name, the ranking metric there; None where it is undefined.
Scores = dict[str, float | None]
# It becomes part of a path, and the file may be a stranger's: no separator, and not only dots.
_Name = Annotated[str, Field(pattern=r"^\.*[^./\\:\x00][^/\\:\x00]*$", max_length=200)]


class Window(BaseModel):
    """A validation split that a search scores on.

    Attributes
    ----------
    name, data, years
        How tables write it, the name of its data set, and the years in use.
    fingerprint
        The hash of that data set, by which it is known under another name.
    """

    name: str
    data: str
    years: dict[str, int]
    fingerprint: str | None = None

    def saw_labels_of(self, planned: Result) -> bool:
        """Whether a search on it knew citations that the `planned` run is scored on."""
        is_same_data = self.data == planned.data or self.fingerprint == planned.fingerprint
        if not (is_same_data and "test" in self.years and "test" in planned.years):
            return False
        # A test of several cohorts may begin among those that the search scored.
        first_tested = planned.years.get("first test", math.inf)
        shares_a_cohort = self.years.get("scored", -math.inf) >= first_tested
        return shares_a_cohort or self.years["test"] > planned.years["test"]


class Trial(BaseModel):
    """One set of settings, fitted on each window.

    Attributes
    ----------
    settings
        The values that the search chose. The first trial has none: it is the defaults.
    configuration
        The hash of the model and all its settings, as in a result.
    as_given, rounded
        By window, the score of the predictions as the model gave them, and as whole counts.
    whole_counts
        Whether the rounded predictions scored better over all windows.
    seconds
        The time of its fits and predictions.
    error
        Why the model failed with these settings, if it did.
    """

    settings: dict[str, Any]
    configuration: str
    as_given: Scores = {}
    rounded: Scores = {}
    whole_counts: bool = False
    seconds: float = 0.0
    error: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scores(self) -> Scores:
        """Those that count: `rounded` with `whole_counts`, and else `as_given`."""
        return self.rounded if self.whole_counts else self.as_given

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        """The mean of the `scores`, or None if the trial failed."""
        return None if self.error else mean_score(self.scores)


class Search(BaseModel):
    """The trials of one model on one task. docs/tuning.md explains the method.

    Attributes
    ----------
    task, model, model_version, seed
        What was tuned. The seed is that of the sampler and of every fit.
    key
        A hash of all that decides the trials, but for their number.
    metric, lower_is_better
        The name of the task's ranking metric, and its direction.
    fixed
        The settings that the user gave, which no trial changes.
    space
        The range or the values of each setting that was searched.
    windows
        The validation splits.
    simulated
        Whether the data of any is made up.
    budget
        How many trials were asked for. A small space may have fewer.
    trials
        The trials so far, in the order in which they were chosen.
    is_finished
        Whether all have been scored.
    path
        Where it is stored.
    """

    format: int = FORMAT
    task: _Name
    model: _Name
    model_version: str
    seed: int
    key: _Name
    metric: str
    lower_is_better: bool
    fixed: dict[str, Any]
    space: dict[str, Any]
    windows: list[Window]
    simulated: bool
    budget: int
    trials: list[Trial] = []
    is_finished: bool = False
    path: str | None = Field(default=None, exclude=True)

    @model_validator(mode="after")
    def _require_all_scores(self) -> Self:
        names = {window.name for window in self.windows}
        is_scored = all(trial.error or trial.scores.keys() == names for trial in self.trials)
        if self.is_finished and not (self.trials and is_scored):
            raise ValueError("it is marked as finished, but lacks trials or their scores")
        return self

    @property
    def winner(self) -> Trial:
        """The trial with the best score. Of equal ones, the earliest."""
        if not self.is_finished:
            raise CitebenchError(
                f"The search {self.path} is not finished. The command that began it resumes it."
            )
        return min(self.trials, key=lambda trial: self.loss(trial.score))

    @property
    def settings(self) -> dict[str, Any]:
        """The winner's settings, with the fixed ones."""
        return self.fixed | self.winner.settings

    @property
    def file_name(self) -> str:
        """The name of its file, which results of its winner keep as their `search`."""
        return f"{self.model}-{self.key}-{self.budget}.json"

    def loss(self, score: float | None) -> float:
        """A `score` with the sign that makes lower better; infinite if it is undefined."""
        return signed_loss(score, self.lower_is_better)

    def labels(self) -> dict[str, Any]:
        """The fields of a result that say that its settings won this search."""
        return {
            "trials": len(self.trials),
            "search": self.file_name,
            "whole_counts": self.winner.whole_counts,
        }

    def require_winner(self, planned: Result) -> None:
        """Raise unless a `planned` run is of the winner, and the search saw none of its labels."""
        if (planned.task, planned.model) != (self.task, self.model):
            raise CitebenchError(
                f"The search {self.path} tuned {self.model} on {self.task}, "
                f"not {planned.model} on {planned.task}."
            )
        if planned.configuration != self.winner.configuration:
            raise CitebenchError(
                f"This is not the program that won the search {self.path}: the model's code or a "
                "setting differs. Give any file that a setting names again, or tune again."
            )
        for window in self.windows:
            if window.saw_labels_of(planned):
                first_tested = planned.years.get("first test", planned.years["test"])
                raise CitebenchError(
                    f"The search {self.path} saw {window.data!r} up to {window.years['test']}, so "
                    f"its winner cannot be tested at {first_tested}. Tune at an earlier test year."
                )

    def path_in(self, out: Path) -> Path:
        """Its place among the results in the folder `out`."""
        return out / FOLDER / self.task / self.file_name

    def store(self, out: Path) -> None:
        """Write it to the folder of results `out`, and set its `path`."""
        write_text(self.path_in(out), self.model_dump_json(indent=1) + "\n")
        self.path = str(self.path_in(out))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open the search at `path`."""
        with reading_record(path, FORMAT, "the record of a search") as (file, fields):
            return cls.model_validate(fields | {"path": str(file)})


def mean_score(scores: Scores) -> float | None:
    """The geometric mean of the `scores`, so that a window with large errors weighs no more.

    If one is negative it is the plain mean, and if one is undefined there is none.
    """
    values = [value for value in scores.values() if value is not None and math.isfinite(value)]
    if not values or len(values) < len(scores):
        return None
    return fmean(values) if min(values) < 0 else math.prod(values) ** (1 / len(values))
