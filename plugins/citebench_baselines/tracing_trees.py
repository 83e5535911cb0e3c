"""Boosted trees on plain features of a reference, and on a score of its contexts' words."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl
from pydantic import Field
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from citebench import Documents, Floats, Range, Space, TracingQuery, TracingTraining
from citebench.kit.references import (
    KEY,
    by_reference,
    mentions_in_context,
    paper_numbers,
    reference_features,
)
from citebench.kit.saving import SavableModel, read_estimators, write_estimators
from citebench.kit.words import WordScorer, bags
from citebench_baselines.boosting import UNKNOWN, BoostingSettings


class TracingTreesSettings(BoostingSettings):
    """The defaults for source tracing."""

    QUICK: ClassVar[dict[str, Any]] = {"rounds": 10}
    SPACE: ClassVar[Space] = {
        "learning_rate": Range(0.005, 0.08, log=True),
        "leaves": Range(3, 24, log=True),
        "min_leaf": Range(10, 160, log=True),
    }

    rounds: int = Field(250, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    leaves: int = Field(8, ge=2)
    min_leaf: int = Field(40, ge=1)


class TracingTrees(SavableModel):
    """Classifies each reference as a source or not.

    Attributes
    ----------
    scorer
        Scores the words of the sentences that cite a reference.
    trees
        The classifier, whose last feature is that score.
    """

    Settings = TracingTreesSettings
    settings: TracingTreesSettings
    scorer: WordScorer
    trees: HistGradientBoostingClassifier

    def fit(self, training: TracingTraining) -> None:
        """Learn from all labelled papers of the `training`."""
        documents = Documents.join([examples.documents for examples in training.labelled])
        labels = np.concatenate([examples.labels for examples in training.labelled])
        features, words = _inputs(documents)
        self.scorer, scores = WordScorer.fit(words, labels, paper_numbers(documents.references))
        options = self.settings.booster_options(self.context.seed)
        self.trees = HistGradientBoostingClassifier(max_iter=self.settings.rounds, **options)
        self.trees.fit(np.column_stack([features, scores]), labels)

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """For each reference of the `query`, the probability that it is a source."""
        features, words = _inputs(query.documents)
        by_class = self.trees.predict_proba(np.column_stack([features, self.scorer.score(words)]))
        return query.answer(by_class[:, 1])

    def write_state(self, folder: Path) -> None:
        """Write the trees and the weights of the words into the `folder`."""
        write_estimators([self.trees, self.scorer.weights], folder / "trees.skops")

    def read_state(self, folder: Path) -> None:
        """Read the trees and the weights of the words from the `folder`."""
        self.trees, weights = read_estimators(folder / "trees.skops")
        self.scorer = WordScorer(weights)


def _inputs(documents: Documents) -> tuple[Floats, sparse.csr_matrix]:
    """For each reference, its plain features and the words of the sentences that cite it."""
    mentions = mentions_in_context(documents)
    features = reference_features(documents, mentions).fill_null(UNKNOWN)
    sentences = pl.col("text").unique(maintain_order=True).str.join(" ")
    contexts = by_reference(documents, mentions.group_by(KEY).agg(sentences))
    return features.to_numpy(), bags(contexts["text"])
