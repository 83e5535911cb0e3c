"""A labelled release of full texts: its split, its labels, and its papers by year."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from citebench.data.corpus import Documents
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.tasks.tracing.examples import TracingExamples, TracingQuery

_SAME_TITLE = 80
_FEWEST_PAPERS = 4


def years_of(documents: Documents) -> pl.DataFrame:
    """Each paper's `id` and `year`: the release's, or else that of its TEI file, or else 0."""
    years = documents.papers.select("id", "year")
    if documents.answers is not None:
        years = years.update(documents.answers.select("id", "year"), on="id")
    return years.fill_null(0)


def queries_by_year(
    documents: Documents, ids: pl.Series, library: Callable[[int], Documents]
) -> Iterator[TracingQuery]:
    """One query for each year of these papers, oldest first. A paper without references is in none."""
    citing = ids.filter(ids.is_in(documents.references["id"].unique().implode()))
    chosen = years_of(documents).filter(pl.col("id").is_in(citing.implode())).sort("year")
    for (year,), papers in chosen.group_by("year", maintain_order=True):
        yield TracingQuery(documents.subset(papers["id"]), year, partial(library, year))


class LabelledDocuments:
    """`official=False` also finds a source among the entries that were not read as articles."""

    def __init__(self, dataset: Dataset[Documents], *, official: bool = True) -> None:
        if dataset.corpus.answers is None:
            raise CitebenchError(
                f"{dataset.name!r} has TEI files, but no paper_source_trace_train_ans.json with their sources. "
                "To rank the references of your own papers, use: citebench predict --task source-tracing"
            )
        self.documents, self._answers, self._official = (
            dataset.corpus,
            dataset.corpus.answers,
            official,
        )
        self.labelled = self._answers.filter(part="labelled").sort("year", "id")["id"]
        if len(self.labelled) < _FEWEST_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} has {len(self.labelled)} labelled papers; a split takes {_FEWEST_PAPERS}."
            )

    def part(self, name: str) -> pl.Series:
        """The older half of the labelled papers is `train`, and `valid` and `test` are the next quarters."""
        size = len(self.labelled)
        bounds = {
            "train": (0, size // 2),
            "valid": (size // 2, 3 * size // 4),
            "test": (3 * size // 4, size),
        }
        return (
            self.labelled[slice(*bounds[name])]
            if name in bounds
            else self._answers.filter(part=name)["id"]
        )

    def library(self, year: int) -> Documents:
        return self.documents.subset(self._years.filter(pl.col("year") <= year)["id"])

    def queries(self, ids: pl.Series) -> Iterator[TracingQuery]:
        return queries_by_year(self.documents, ids, self.library)

    def examples(self, ids: pl.Series) -> list[TracingExamples]:
        return [
            TracingExamples(**vars(query), labels=self.labels(query.documents))
            for query in self.queries(ids)
        ]

    def labels(self, documents: Documents) -> NDArray[np.bool_]:
        """Whether each reference's title is at least 80% like that of one of its paper's sources."""
        sources = dict(self._answers.select("id", "sources").iter_rows())
        return np.array(
            [
                bool(title and (analytic or not self._official))
                and any(
                    round(100 * Indel.normalized_similarity(title.lower(), source.lower()))
                    >= _SAME_TITLE
                    for source in sources[paper]
                )
                for paper, title, analytic in documents.references.select(
                    "id", "title", "analytic"
                ).iter_rows()
            ],
            bool,
        )

    @cached_property
    def _years(self) -> pl.DataFrame:
        return years_of(self.documents)
