"""A labelled release of full texts: its split, its labels, and its papers by year."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from citebench.data.corpus import Documents
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError, count_of
from citebench.tasks.tracing.examples import TracingExamples, TracingQuery

# What a model learns from, to rank the references of a user's own papers.
DEFAULT_TRAINING_DATA = "pst"
SCORED_SPLITS = ("valid", "test")
# The parts of the KDD Cup, whose labels were not released.
CONTEST_SPLITS = ("kdd-valid", "kdd-test")
_SAME_TITLE_PERCENT = 80
_FEWEST_PAPERS = 4


def years_of(documents: Documents) -> pl.DataFrame:
    """The `id` and `year` of the `documents`: the release's, or else the TEI file's, or else 0."""
    years = documents.papers.select("id", "year")
    if documents.answers is not None:
        years = years.update(documents.answers.select("id", "year"), on="id")
    return years.fill_null(0)


def queries_by_year(
    documents: Documents, ids: pl.Series, library: Callable[[int], Documents]
) -> Iterator[TracingQuery]:
    """A query for each year of the `documents` with these `ids`, oldest first.

    A paper without references is in none. `library` gives all papers up to a year.
    """
    citing = ids.filter(ids.is_in(documents.references["id"].unique().implode()))
    chosen = years_of(documents).filter(pl.col("id").is_in(citing.implode())).sort("year")
    for (year,), papers in chosen.group_by("year", maintain_order=True):
        yield TracingQuery(documents.subset(papers["id"]), year, partial(library, year))


class LabelledDocuments:
    """A `dataset` of full texts whose sources are known.

    If the labels are `official`, only an entry that was read as an article can be a source.

    Attributes
    ----------
    documents
        All its papers.
    labelled
        The ids of those whose sources are known, oldest first.
    """

    def __init__(self, dataset: Dataset[Documents], *, official: bool = True) -> None:
        if dataset.corpus.answers is None:
            raise CitebenchError(
                f"{dataset.name!r} has TEI files, but no paper_source_trace_train_ans.json with "
                "their sources. To rank the references of your own papers, use: "
                "citebench predict --task source-tracing"
            )
        self.documents = dataset.corpus
        self._answers = dataset.corpus.answers
        self._official = official
        self.labelled = self._answers.filter(part="labelled").sort("year", "id")["id"]
        if len(self.labelled) < _FEWEST_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} has {count_of(len(self.labelled), 'labelled paper')}; "
                f"a split takes {_FEWEST_PAPERS}."
            )

    def part(self, name: str) -> pl.Series:
        """The ids of the part with this `name`.

        The older half of the labelled papers is `train`. `valid` and `test` are the next quarters.
        """
        if name in CONTEST_SPLITS:
            return self._answers.filter(part=name)["id"]
        half, three_quarters = len(self.labelled) // 2, 3 * len(self.labelled) // 4
        parts = {
            "train": self.labelled[:half],
            "valid": self.labelled[half:three_quarters],
            "test": self.labelled[three_quarters:],
        }
        return parts[name]

    def training_examples(self, part: str, split: str | None) -> list[TracingExamples]:
        """The examples of a `part`, `train` or `valid`, for a model that is asked about a `split`.

        Where no labelled paper is scored, all are learned from, and the newest quarter validates.
        """
        if part == split:
            return []
        if split in SCORED_SPLITS:
            ids = self.part(part)
        elif part == "valid":
            ids = self.part("test")
        else:
            ids = pl.concat([self.part("train"), self.part("valid")])
        return [
            TracingExamples(**vars(query), labels=self.labels(query.documents))
            for query in self.queries(ids)
        ]

    def library(self, year: int) -> Documents:
        """All papers up to a `year`, without labels."""
        return self.documents.subset(self._years.filter(pl.col("year") <= year)["id"])

    def queries(self, ids: pl.Series) -> Iterator[TracingQuery]:
        """A query for each year of the papers with these `ids`, oldest first."""
        return queries_by_year(self.documents, ids, self.library)

    def labels(self, documents: Documents) -> NDArray[np.bool_]:
        """Whether each reference of the `documents` is a source. Shape: (references,)."""
        sources = dict(self._answers.select("id", "sources").iter_rows())

        def is_source(paper: str, title: str | None, analytic: bool) -> bool:
            if not title or (self._official and not analytic):
                return False
            return any(_is_same_title(title, source) for source in sources[paper])

        references = documents.references.select("id", "title", "analytic")
        return np.array([is_source(*row) for row in references.iter_rows()], bool)

    @cached_property
    def _years(self) -> pl.DataFrame:
        return years_of(self.documents)


def _is_same_title(first: str, second: str) -> bool:
    likeness = Indel.normalized_similarity(first.lower(), second.lower())
    return round(100 * likeness) >= _SAME_TITLE_PERCENT
