"""`citebench.task`: a task's examples, queries and scorer, for work without a model class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import ArrayLike

from citebench._support.arguments import checked
from citebench._support.frames import Frame, is_frame
from citebench.api.running import score_table
from citebench.data.datasets import Data
from citebench.errors import CitebenchError, PredictionsError, count_of
from citebench.runs import Result
from citebench.runs.runner import open_task
from citebench.tasks import Options
from citebench.tasks.predictions import read_predictions

Answer = str | Path | Frame | ArrayLike


@dataclass(frozen=True, eq=False)
class Splits:
    """What a model's `fit` and `predict` would get, and a scorer. It holds no scored label.

    Attributes
    ----------
    training
        What `fit` would get, such as a `Training`.
    queries
        What `predict` would get, oldest first: one query, or one for each year. Answer each from
        its own corpus, since a later one shows how the earlier targets fared.
    years
        The years in use, by name.
    remarks
        What a reader of the scores should know.
    """

    training: Any = field(repr=False)
    queries: list[Any] = field(repr=False)
    years: dict[str, int]
    remarks: list[str]
    _score: Callable[[list[Any]], Result] = field(repr=False)

    def score(self, predictions: Answer | Sequence[Answer]) -> Result:
        """Score the answers to the queries. Nothing is stored.

        Parameters
        ----------
        predictions
            One table or file as `citebench.score` takes it, or a list with an answer for each
            query: what `query.answer` returns, or the array that it takes. If there is only one
            query, its array will do.
        """
        if _is_table(predictions):
            return self._score([predictions])
        answers: Any = predictions
        is_list = isinstance(answers, list | tuple)
        if is_list and answers and all(map(_is_table, answers)):
            return self._score(list(answers))
        if not (is_list and len(answers) == len(self.queries)):
            if len(self.queries) > 1:
                raise PredictionsError(
                    f"There are {count_of(len(self.queries), 'set')} of targets. Give a list with "
                    "an answer for each query, or one table with `id` and `prediction`."
                )
            answers = [answers]
        return self._score(list(map(_keyed, self.queries, answers)))


@checked
def task(task: str, data: Data = "demo", **options: Any) -> Splits:
    """Open a task, to train and score in a notebook with no model class.

    Parameters
    ----------
    task, data, **options
        As for `run`.
    """
    problem = open_task(task, data, Options.parse(options))

    def score(tables: list[Any]) -> Result:
        parts = [read_predictions(table, problem.key) for table in tables]
        return score_table(task, problem, pl.concat(parts, how="diagonal_relaxed"), "predictions")

    queries = list(problem.queries())
    return Splits(problem.training(), queries, dict(problem.years), list(problem.remarks), score)


def _is_table(answer: object) -> bool:
    return isinstance(answer, str | Path) or is_frame(answer)


def _keyed(query: Any, answer: Any) -> Any:
    if _is_table(answer):
        return answer
    if not hasattr(query, "answer"):
        raise CitebenchError("This task takes its predictions only as a table.")
    return query.answer(answer)
