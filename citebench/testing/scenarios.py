"""For each kind of data: a small sample to check a model on, and the ways to change it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any
from unittest import SkipTest

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus, Documents, Sentiments
from citebench.data.datasets import demos
from citebench.tasks import Options, Query, SentimentQuery, Task, TracingQuery
from citebench.tasks.citations.targets import CohortPicker
from citebench.tasks.tracing.labelled import years_of
from citebench.testing import corpora


class Scenario(ABC):
    """A change that means nothing for its kind of data raises `SkipTest`."""

    options = Options()

    @abstractmethod
    def data(self) -> Any:
        """The sample."""

    @abstractmethod
    def reordered(self, query: Any) -> Any:
        """The same `query`, with its targets in another order."""

    def with_another_future(self, problem: Task) -> tuple[Any, pl.Series]:
        """The sample with another future for a `problem`, and the ids that this must not move."""
        raise SkipTest("the task has no future")

    def with_other_labels(self, problem: Task) -> Any:
        """The sample with other labels for the targets that a `problem` scores."""
        raise SkipTest("the task has no labels")

    def bare(self) -> Any:
        """The sample without its optional columns."""
        raise SkipTest("the task has no optional columns")

    def comparable(self, predictions: pl.DataFrame) -> pl.DataFrame:
        """Sorted `predictions` in a form that is equal wherever they mean the same."""
        return predictions


class _CorpusScenario(Scenario):
    TEST_YEAR = 2009
    options = Options(test_year=TEST_YEAR, horizon=2)

    def data(self) -> Corpus:
        return corpora.tangled(papers=150)

    def reordered(self, query: Any) -> Query:
        _require_query(query, Query)
        return replace(query, rows=np.random.default_rng(0).permutation(query.rows))

    def with_another_future(self, problem: Task) -> tuple[Corpus, pl.Series]:
        changed = corpora.with_another_future(self.data(), self.TEST_YEAR)
        if getattr(problem, "picker_type", None) is CohortPicker:
            changed = corpora.with_other_citations_at_birth(changed, self.TEST_YEAR)
        return changed, changed.cut(self.TEST_YEAR).papers["id"]

    def with_other_labels(self, problem: Task) -> Corpus:
        year = problem.years.get("scored", self.TEST_YEAR)
        return corpora.with_other_labels(self.data(), year, problem.cached_truth["id"])

    def bare(self) -> Corpus:
        return corpora.without_optional_columns(self.data())


class _DocumentsScenario(Scenario):
    def data(self) -> Documents:
        return demos.documents(papers=32)

    def reordered(self, query: Any) -> TracingQuery:
        _require_query(query, TracingQuery)
        ids = query.documents.papers["id"].reverse()
        papers = [query.documents.subset(pl.Series([paper])) for paper in ids]
        return replace(query, documents=Documents.join(papers))

    def with_another_future(self, problem: Task) -> tuple[Documents, pl.Series]:
        """The last year's papers cite other works, and every scored paper has other sources."""
        documents = self.data()
        earlier = years_of(documents).filter(pl.col("year") < pl.col("year").max())["id"]
        is_earlier, title = pl.col("id").is_in(earlier.implode()), pl.col("title")
        references = documents.references.with_columns(
            title=pl.when(is_earlier).then(title).otherwise(title.reverse())
        )
        return _with_other_sources(replace(documents, references=references), problem), earlier

    def with_other_labels(self, problem: Task) -> Documents:
        return _with_other_sources(self.data(), problem)

    def bare(self) -> Documents:
        documents = self.data()
        return replace(
            documents,
            papers=_emptied(documents.papers, "title", "abstract", "authors", "year"),
            references=_emptied(documents.references, "authors", "year", "venue"),
            sections=_emptied(documents.sections, "number", "heading"),
        )


class _SentimentsScenario(Scenario):
    def data(self) -> Sentiments:
        return demos.sentiments(papers=9)

    def reordered(self, query: Any) -> SentimentQuery:
        _require_query(query, SentimentQuery)
        return SentimentQuery(query.papers.reverse())

    def comparable(self, predictions: pl.DataFrame) -> pl.DataFrame:
        """Clusters are the same under any names, so each is named by its first paper."""
        numbered = predictions.with_row_index("row")
        return numbered.with_columns(prediction=pl.col("row").min().over("prediction")).drop("row")


SCENARIOS: dict[str, Scenario] = {
    "corpus": _CorpusScenario(),
    "documents": _DocumentsScenario(),
    "sentiments": _SentimentsScenario(),
}


def _require_query(query: object, kind: type) -> None:
    if not isinstance(query, kind):
        raise SkipTest("the task has queries of its own kind")


def _with_other_sources(documents: Documents, problem: Task) -> Documents:
    """Each scored paper's sources become its first two references."""
    assert documents.answers is not None
    scored = documents.references.filter(pl.col("id").is_in(problem.cached_truth["id"].implode()))
    sources = scored.group_by("id").agg(sources=pl.col("title").head(2))
    return replace(documents, answers=documents.answers.update(sources, on="id"))


def _emptied(table: pl.DataFrame, *names: str) -> pl.DataFrame:
    """An unknown list is empty, and any other unknown value is null."""
    for name in names:
        kind = table.schema[name]
        table = table.with_columns(pl.lit([] if kind.is_nested() else None, kind).alias(name))
    return table
