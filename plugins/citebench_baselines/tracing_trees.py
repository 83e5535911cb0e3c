"""Gradient-boosted trees on plain features of a reference, and on a score of its contexts' words."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl
from pydantic import Field
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from citebench import Documents, Floats, Settings, TracingQuery, TracingTraining
from citebench.kit.references import KEY, by_reference, mentions_in_context, reference_features
from citebench.kit.saving import SavableModel, read_estimators, write_estimators
from citebench.kit.words import WordScorer, bags


class TracingTreesSettings(Settings):
    QUICK: ClassVar[dict[str, Any]] = {"rounds": 10}

    rounds: int = Field(250, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    leaves: int = Field(8, ge=2)
    min_leaf: int = Field(40, ge=1)


class TracingTrees(SavableModel):
    Settings = TracingTreesSettings
    settings: TracingTreesSettings

    def fit(self, training: TracingTraining) -> None:
        documents = Documents.join([examples.documents for examples in training.labelled])
        labels = np.concatenate([examples.labels for examples in training.labelled])
        features, words = _inputs(documents)
        self.scorer, scores = WordScorer.fit(
            words, labels, documents.references["id"].rle_id().to_numpy()
        )
        self.trees = HistGradientBoostingClassifier(
            max_iter=self.settings.rounds,
            learning_rate=self.settings.learning_rate,
            max_leaf_nodes=self.settings.leaves,
            min_samples_leaf=self.settings.min_leaf,
            max_features=0.3,
            early_stopping=False,
            random_state=self.context.seed,
        ).fit(np.column_stack([features, scores]), labels)

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        features, words = _inputs(query.documents)
        return query.answer(
            self.trees.predict_proba(np.column_stack([features, self.scorer.score(words)]))[:, 1]
        )

    def write_state(self, folder: Path) -> None:
        write_estimators([self.trees, self.scorer.weights], folder / "trees.skops")

    def read_state(self, folder: Path) -> None:
        self.trees, weights = read_estimators(folder / "trees.skops")
        self.scorer = WordScorer(weights)


def _inputs(documents: Documents) -> tuple[Floats, sparse.csr_matrix]:
    mentions = mentions_in_context(documents)
    contexts = by_reference(
        documents,
        mentions.group_by(KEY).agg(pl.col("text").unique(maintain_order=True).str.join(" ")),
    )
    return reference_features(documents, mentions).fill_null(-100).to_numpy(), bags(
        contexts["text"]
    )
