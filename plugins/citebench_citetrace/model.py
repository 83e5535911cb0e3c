"""`citetrace` as a citebench model: a linear score, fitted to put each paper's sources first."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import polars as pl
from pydantic import Field
from safetensors.numpy import load_file, save_file

from citebench import Floats, Ints, Range, Settings, Space, TracingQuery, TracingTraining
from citebench.kit.references import (
    mentions_in_context,
    paper_numbers,
    reference_features,
    title_key,
)
from citebench.kit.saving import SavableModel
from citebench.kit.words import FOLDS, WordScorer, bags
from citebench_citetrace.likeness import TermCounter, likeness
from citebench_citetrace.mentions import attention, contexts, place
from citebench_citetrace.names import names
from citebench_citetrace.ranking import fit_ranking, log_softmax

Group = Literal["attention", "names", "likeness", "place", "words", "fame", "analytic"]

# In standard deviations.
_LARGEST_FEATURE = 6
_LEAST_DEVIATION = 1e-6
# Taken off a score, this puts a reference behind all others.
_FAR_BEHIND = 20
# Each work is imagined to have been listed by three more papers, and to be a source as rarely as
# any reference.
_IMAGINED_CITERS = 3
_IMAGINED_SOURCES = 0.1


class CitetraceSettings(Settings):
    """The settings of `citetrace`.

    Attributes
    ----------
    penalty
        The L2 penalty on the weights.
    without
        Groups of features to leave out.
    """

    SPACE: ClassVar[Space] = {"penalty": Range(1.0, 300.0, log=True)}

    penalty: float = Field(10.0, gt=0)
    without: tuple[Group, ...] = ()


class Citetrace(SavableModel):
    """Scores each reference against the other references of its paper.

    Attributes
    ----------
    scorer
        Scores the words around a reference's mentions.
    record
        For each cited `work`, the labelled papers that list it (`citers`), and those that have it
        as a source (`sources`).
    scale, weights
        Each feature's standard deviation and weight. Shape: (features,).
    only_articles
        Whether every source in training was an entry that had been read as an article.
    """

    Settings = CitetraceSettings
    settings: CitetraceSettings
    scorer: WordScorer
    record: pl.DataFrame
    scale: Floats
    weights: Floats
    only_articles: bool

    @cached_property
    def _terms(self) -> TermCounter:
        return TermCounter()

    def fit(self, training: TracingTraining) -> None:
        """Learn from all labelled papers of the `training`."""
        labelled = training.labelled
        tables, texts = zip(*map(self._read, labelled), strict=True)
        references = pl.concat([examples.documents.references for examples in labelled])
        labels = np.concatenate([examples.labels for examples in labelled])
        papers = paper_numbers(references)

        self.scorer, word_scores = WordScorer.fit(bags(pl.concat(texts)), labels, papers)
        works = _works(references).with_columns(source=labels, fold=papers % FOLDS)
        self.record, out_of_fold = _records(works)
        features = self._relative(pl.concat(tables), word_scores, out_of_fold, papers)
        self.scale = features.std(axis=0) + _LEAST_DEVIATION

        # PST-Bench's labels never fall on an entry that was not read as an article.
        is_article = references["analytic"].to_numpy()
        may_tell = "analytic" not in self.settings.without
        self.only_articles = may_tell and not labels[~is_article].any()
        rows = is_article if self.only_articles else slice(None)
        self.weights = fit_ranking(
            self._scaled(features[rows]), labels[rows], papers[rows], self.settings.penalty
        )

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """A score for each reference of the `query`. Those of one paper add up to 1."""
        references = query.documents.references
        papers = paper_numbers(references)
        table, texts = self._read(query)
        record = _works(references).join(self.record, on="work", how="left", maintain_order="left")
        word_scores = self.scorer.score(bags(texts))
        features = self._relative(table, word_scores, record.fill_null(0), papers)
        scores = self._scaled(features) @ self.weights
        if self.only_articles:
            scores[~references["analytic"].to_numpy()] -= _FAR_BEHIND
        return query.answer(np.exp(log_softmax(scores, papers)))

    def write_state(self, folder: Path) -> None:
        """Write the arrays and the record into the `folder`."""
        arrays = {
            "words": self.scorer.weights,
            "scale": self.scale,
            "weights": self.weights,
            "only_articles": np.array([self.only_articles]),
        }
        save_file(arrays, folder / "weights.safetensors")
        self.record.write_parquet(folder / "record.parquet")

    def read_state(self, folder: Path) -> None:
        """Read the arrays and the record from the `folder`."""
        arrays = load_file(folder / "weights.safetensors")
        self.scorer = WordScorer(arrays["words"])
        self.scale = arrays["scale"]
        self.weights = arrays["weights"]
        self.only_articles = arrays["only_articles"].item()
        self.record = pl.read_parquet(folder / "record.parquet")

    def _read(self, query: TracingQuery) -> tuple[pl.DataFrame, pl.Series]:
        """The features that take no labels, and the words around each reference's mentions."""
        documents, without = query.documents, self.settings.without
        mentions = mentions_in_context(documents)
        groups = {
            "attention": lambda: attention(documents, mentions),
            "names": lambda: names(documents, mentions),
            "likeness": lambda: likeness(documents, mentions, self._terms.rarity(query.library)),
            "place": lambda: place(documents, mentions),
        }
        plain = reference_features(documents, mentions)
        tables = [plain.drop("analytic") if "analytic" in without else plain]
        tables += [make_table() for name, make_table in groups.items() if name not in without]
        return pl.concat(tables, how="horizontal").cast(pl.Float32), contexts(documents, mentions)

    def _relative(
        self, table: pl.DataFrame, word_scores: Floats, record: pl.DataFrame, papers: Ints
    ) -> Floats:
        """All features on a log scale, less their mean over each paper's references."""
        columns = [table.fill_null(0).to_numpy()]
        if "words" not in self.settings.without:
            columns.append(word_scores)
        if "fame" not in self.settings.without:
            sources, citers = record["sources"].to_numpy(), record["citers"].to_numpy()
            columns += [sources, (sources + _IMAGINED_SOURCES) / (citers + _IMAGINED_CITERS)]
        values = np.column_stack(columns).astype(np.float64)
        logs = np.sign(values) * np.log1p(np.abs(values))
        sizes = np.bincount(papers)
        means = np.add.reduceat(logs, sizes.cumsum() - sizes) / sizes[:, None]
        return logs - means[papers]

    def _scaled(self, features: Floats) -> Floats:
        return (features / self.scale).clip(-_LARGEST_FEATURE, _LARGEST_FEATURE)


def _works(references: pl.DataFrame) -> pl.DataFrame:
    return references.select(work=title_key(pl.col("title")))


def _records(works: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The record of each distinct work, and for each row, its work's record in the other folds.

    A paper's own label must not be in the record that it is judged by.
    """
    counts = {"sources": pl.col("source").sum(), "citers": pl.len()}
    record = works.drop_nulls().group_by("work").agg(**counts).sort("work")
    elsewhere = {
        name: count.over("work") - count.over("work", "fold") for name, count in counts.items()
    }
    has_title = pl.col("work").is_not_null()
    out_of_fold = works.select(
        pl.when(has_title).then(count).otherwise(0).alias(name) for name, count in elsewhere.items()
    )
    return record, out_of_fold
