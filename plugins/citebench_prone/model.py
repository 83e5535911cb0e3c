"""`prone` as a citebench model."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl
from pydantic import Field
from scipy.special import expit

from citebench import (
    CitebenchError,
    Corpus,
    Documents,
    Range,
    Settings,
    Space,
    TracingQuery,
    TracingTraining,
    open_dataset,
)
from citebench.kit import rows_of
from citebench.kit.references import random_scores, title_key
from citebench.kit.saving import Learned, SavableModel
from citebench_prone.embedding import adjacency, embed

# Beyond these, a cosine holds only float32's rounding errors.
_TRUE_DECIMALS = 5


class ProneSettings(Settings):
    """The settings of `prone`. The defaults are the authors'.

    Attributes
    ----------
    corpus
        A data set or path whose citations make the graph. Without one, the library's do.
    width, order, mu, theta
        As for `embed`.
    """

    SPACE: ClassVar[Space] = {
        "width": Range(16, 256, log=True),
        "mu": Range(-1.0, 1.0),
        "theta": Range(0.1, 2.0, log=True),
    }

    corpus: str | None = None
    width: int = Field(128, ge=1)
    order: int = Field(10, ge=1)
    mu: float = 0.2
    theta: float = Field(0.5, gt=0)


class Prone(SavableModel):
    """Embeds the graph as of each query's year. A node is a normalised title.

    Attributes
    ----------
    breaks_ties
        Whether references with one vector are put in a random order. All those that only their
        paper cites have one, and MAP punishes ties. A saved model of version 1 has the default.
    """

    Settings = ProneSettings
    settings: ProneSettings
    breaks_ties: Learned[bool] = False

    @cached_property
    def _corpus(self) -> Corpus:
        return open_dataset(str(self.settings.corpus), holds="corpus").corpus

    def fit(self, training: TracingTraining) -> None:
        """Note which graph it has. It needs nothing of the `training`."""
        self.breaks_ties = True
        if corpus := self.settings.corpus:
            self.notes.details["graph"] = f"the citations of {Path(corpus).name}"
        else:
            self.notes.details["graph"] = "the papers' own bibliographies"

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """For each reference of the `query`, the sigmoid of its cosine with the paper.

        A reference that is not in the graph gets 0.
        """
        settings, seed = self.settings, self.context.seed
        asked = _links(query.documents)
        if settings.corpus is None:
            links = _links(query.library).drop_nulls()
        else:
            links = self._corpus_links(query.year, asked)
        nodes = pl.concat(links.get_columns()).unique().sort()
        ends = rows_of(links["citing"], nodes), rows_of(links["cited"], nodes)
        graph = adjacency(*ends, len(nodes))
        vectors = embed(graph, settings.width, settings.order, settings.mu, settings.theta, seed)

        citing, cited = rows_of(asked["citing"], nodes), rows_of(asked["cited"], nodes)
        known = cited >= 0
        cosines = (vectors[citing[known]] * vectors[cited[known]]).sum(axis=1).round(_TRUE_DECIMALS)
        if self.breaks_ties:
            cosines = cosines + random_scores(query.documents, seed)[known] / 10**_TRUE_DECIMALS
        scores = np.zeros(len(query))
        scores[known] = expit(cosines)
        return query.answer(scores)

    def _corpus_links(self, year: int, asked: pl.DataFrame) -> pl.DataFrame:
        """The corpus's citations up to a year, and those of the query's papers to papers in it."""
        cut = self._corpus.cut(min(year, self._corpus.last_full_year))
        nodes = cut.papers.select(_node_of_paper()).to_series()
        found = asked.filter(pl.col("cited").is_in(nodes.implode()))
        if found.is_empty():
            raise CitebenchError(
                f"No reference of the papers of {year} has its title in the corpus "
                f"{self.settings.corpus!r}."
            )
        within = pl.DataFrame({end: nodes.gather(cut.citations[end]) for end in found.columns})
        return pl.concat([found, within])


def _node_of_paper() -> pl.Expr:
    """Its title, or without one, its id. No normalised title has a `#`."""
    return pl.coalesce(title_key(pl.col("title")), "#" + pl.col("id"))


def _links(documents: Documents) -> pl.DataFrame:
    """`citing` and `cited` for each reference; the latter is null without a title."""
    papers = documents.papers.select("id", citing=_node_of_paper())
    references = documents.references.join(papers, on="id", maintain_order="left")
    return references.select("citing", cited=title_key(pl.col("title")))
