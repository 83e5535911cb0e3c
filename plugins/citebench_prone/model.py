"""`prone` as a citebench model."""

from functools import cached_property

import numpy as np
import polars as pl
from pydantic import Field

from citebench import CitebenchError, Corpus, Documents, Settings, TracingQuery, open_dataset
from citebench.kit.references import title_key
from citebench.kit.saving import Rule
from citebench_prone.embedding import adjacency, embed


class ProneSettings(Settings):
    corpus: str | None = None
    width: int = Field(128, ge=1)
    order: int = Field(10, ge=1)
    mu: float = 0.2
    theta: float = Field(0.5, gt=0)


class Prone(Rule):
    """Embeds the graph as of each query's year. A node is a normalised title."""

    Settings = ProneSettings
    settings: ProneSettings

    @cached_property
    def _corpus(self) -> Corpus:
        return open_dataset(str(self.settings.corpus), holds="corpus").corpus

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        settings, asked = self.settings, _links(query.documents)
        links = (
            _links(query.library)
            if settings.corpus is None
            else self._corpus_links(query.year, asked)
        )
        links = links.drop_nulls()
        names = pl.concat(links.get_columns()).unique().sort()

        def nodes(column: pl.Series) -> np.ndarray:
            return column.replace_strict(
                names, np.arange(len(names)), default=-1, return_dtype=pl.Int32
            ).to_numpy()

        graph = adjacency(nodes(links["citing"]), nodes(links["cited"]), len(names))
        vectors = embed(
            graph, settings.width, settings.order, settings.mu, settings.theta, self.context.seed
        )
        citing, cited = nodes(asked["citing"]), nodes(asked["cited"])
        scores, known = np.zeros(len(query)), cited >= 0
        # Rounded, so that references with the same neighbours tie, as they do in exact arithmetic.
        scores[known] = 1 / (
            1 + np.exp(-(vectors[citing[known]] * vectors[cited[known]]).sum(axis=1).round(5))
        )
        return query.answer(scores)

    def _corpus_links(self, year: int, asked: pl.DataFrame) -> pl.DataFrame:
        """The corpus's citations up to a year, and those of the query's papers to papers in it."""
        cut = self._corpus.cut(min(year, self._corpus.last_full_year))
        names = cut.papers.select(
            pl.coalesce(title_key(pl.col("title")), "#" + pl.col("id"))
        ).to_series()
        found = asked.filter(pl.col("cited").is_in(names.implode()))
        if found.is_empty():
            raise CitebenchError(
                f"No reference of the papers of {year} has its title in the corpus {self.settings.corpus!r}."
            )
        return pl.concat(
            [found, pl.DataFrame({end: names.gather(cut.citations[end]) for end in found.columns})]
        )


def _links(documents: Documents) -> pl.DataFrame:
    """`citing` and `cited` for each reference; the latter is null without a title."""
    papers = documents.papers.select(
        "id", citing=pl.coalesce(title_key(pl.col("title")), "#" + pl.col("id"))
    )
    return documents.references.join(papers, on="id", maintain_order="left").select(
        "citing", cited=title_key(pl.col("title"))
    )
