"""The predictor of source tracing: the sources of a user's papers, or of a release's split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from citebench._support.files import imported, user_path
from citebench.data.corpus import Documents
from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError, unknown_name
from citebench.forecasting.forecast import Forecast
from citebench.forecasting.predictor import Predictor, PredictRequest
from citebench.forecasting.ranking import COLUMNS, by_paper, ranking, submission
from citebench.forecasting.saved import FittedModel, Provenance, SavedForecaster
from citebench.registry import registry
from citebench.tasks import TracingTraining
from citebench.tasks.predictions import join_truth
from citebench.tasks.tracing.labelled import (
    CONTEST_SPLITS,
    DEFAULT_TRAINING_DATA,
    SCORED_SPLITS,
    LabelledDocuments,
    queries_by_year,
    years_of,
)

_SPLITS = (*SCORED_SPLITS, *CONTEST_SPLITS)
_KEY = ("id", "slot")


@dataclass(frozen=True)
class SourceFacts:
    """What a report tells of a ranking: its `documents`, and their `split` if they have one."""

    documents: Documents
    split: str | None


class SourcePredictor(Predictor):
    """Ranks the references of the papers in a `request`.

    With a split, the data is a labelled release, whose other papers are learned from. Otherwise
    those of `train` are.
    """

    noun = "ranking"

    def __init__(self, request: PredictRequest) -> None:
        super().__init__(request)
        self._dataset = open_dataset(request.data, holds="documents")
        self._documents: Documents = self._dataset.corpus
        self._split = split = self._chosen_split()
        if split and request.train is not None:
            raise CitebenchError(
                "--train has no use with --split: a release is learned from itself."
            )
        if request.loaded and split in SCORED_SPLITS and request.loaded.provenance.split != split:
            raise CitebenchError(
                f"The saved model may have learned from the {split} split. "
                f"Save one with --split {split}."
            )

    @classmethod
    def data_read(cls, request: PredictRequest) -> list[Data]:
        """The data of a `request`, and any release that its model may learn from."""
        saved = request.loaded.provenance.train if request.loaded else None
        return [*super().data_read(request), saved or DEFAULT_TRAINING_DATA]

    @classmethod
    def is_own_table(cls, columns: Sequence[str]) -> bool:
        """Whether these `columns` are those of a ranking."""
        return list(columns) == COLUMNS

    def predict(self) -> Forecast:
        """A row for each reference. A split has only the official slots."""
        split, name = self._split, self._dataset.name
        ids = self._labelled.part(split) if split else self._documents.papers["id"]
        if not len(ids):
            raise CitebenchError(f"{name!r} has no paper in the split {split}.")
        asked = self._documents.subset(ids)
        forecaster = self.request.loaded or self._fit()
        references = asked.references.with_columns(score=self._scores(forecaster.main, asked))
        if split:
            references = references.filter("official")
        table = ranking(asked, references)
        document = submission(asked, references) if split else by_paper(asked, table)
        return Forecast(table, name, forecaster, document=document, facts=SourceFacts(asked, split))

    def _chosen_split(self) -> str | None:
        split, answers = self.request.split, self._documents.answers
        if split is not None and split not in _SPLITS:
            raise unknown_name("split", split, _SPLITS)
        if split or answers is None:
            return split
        if answers["part"].is_in(CONTEST_SPLITS).any():
            raise CitebenchError(
                f"{self._dataset.name!r} is a labelled release. "
                f"Choose its papers with --split: {', '.join(_SPLITS)}."
            )
        return "test"

    def _labelled_data(self) -> Data:
        request = self.request
        if self._split:
            return request.data
        if request.train is not None:
            return request.train
        if not request.loaded:
            return DEFAULT_TRAINING_DATA
        # A model may read the library again when it predicts, so a saved one keeps its own.
        if request.loaded.provenance.train is None:
            raise CitebenchError(
                "The saved model learned from papers that were in no file. Give them as `train`."
            )
        return request.loaded.provenance.train

    @cached_property
    def _labelled(self) -> LabelledDocuments:
        """Opened on first use, so that a model that learns nothing downloads nothing."""
        if self._split:
            return LabelledDocuments(self._dataset)
        dataset = open_dataset(self._labelled_data(), holds="documents")
        return LabelledDocuments(dataset, official=False)

    def _fit(self) -> SavedForecaster:
        request, split = self.request, self._split
        uses_default = not split and request.train is None
        learned_from = (
            DEFAULT_TRAINING_DATA if uses_default else self._labelled.documents.fingerprint()
        )
        training = TracingTraining(lambda part: self._labelled.training_examples(part, split))
        fitted = request.fit(training, [learned_from, split])
        provenance = Provenance(split=split, train=_lasting_name(self._labelled_data()))
        return request.forecaster({request.task: fitted}, provenance)

    def _library(self, year: int) -> Documents:
        known = self._labelled.library(year)
        if self._split:
            return known
        own = years_of(self._documents).filter(pl.col("year") <= year)["id"]
        others = known.papers.filter(~pl.col("id").is_in(own.implode()))["id"]
        return Documents.join([known.subset(others), self._documents.subset(own)])

    def _scores(self, fitted: FittedModel, asked: Documents) -> pl.Series:
        queries = queries_by_year(self._documents, asked.papers["id"], self._library)
        with fitted.configured.checking():
            answers = [fitted.configured.predict(fitted.model, query) for query in queries]
            if not answers:
                return pl.Series(dtype=pl.Float64)
            answer = pl.concat(answers, how="vertical_relaxed")
            return join_truth(answer, asked.references.select(_KEY), _KEY)["prediction"]


def _lasting_name(data: Data) -> str | None:
    """What opens the `data` again from any folder; None for data in memory."""
    names = {*(spec.name for spec in registry().datasets), *imported()}
    if isinstance(data, str) and data in names:
        return data
    return str(user_path(data).resolve()) if isinstance(data, str | Path) else None
