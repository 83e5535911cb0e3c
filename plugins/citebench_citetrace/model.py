"""`citetrace` as a citebench model: a linear score, fitted to put each paper's sources first."""

from pathlib import Path
from typing import Literal, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field
from safetensors.numpy import load_file, save_file
from scipy.optimize import minimize

from citebench import Floats, Ints, Settings, TracingQuery, TracingTraining
from citebench.kit.references import title_key
from citebench.kit.saving import SavableModel
from citebench.kit.words import FOLDS, WordScorer, bags
from citebench_citetrace.features import Reader

Group = Literal["attention", "names", "likeness", "place"]
_CLIP = 6
_FAR_BEHIND = 20


class CitetraceSettings(Settings):
    penalty: float = Field(10.0, gt=0)
    without: tuple[Group | Literal["words", "fame", "analytic"], ...] = ()


class Citetrace(SavableModel):
    Settings = CitetraceSettings
    settings: CitetraceSettings

    def fit(self, training: TracingTraining) -> None:
        tables, contexts = zip(*map(self._read, training.labelled), strict=True)
        references = pl.concat([examples.documents.references for examples in training.labelled])
        labels = np.concatenate([examples.labels for examples in training.labelled])
        papers = references["id"].rle_id().to_numpy().astype(np.int64)
        scorer, words = WordScorer.fit(bags(pl.concat(contexts)), labels, papers)
        # A paper's own label must not be in the record that it is judged by.
        works = references.select(
            work=title_key(pl.col("title")), source=labels, fold=papers % FOLDS
        )
        self._record = (
            works.drop_nulls()
            .group_by("work")
            .agg(sources=pl.col("source").sum(), citers=pl.len())
            .sort("work")
        )
        elsewhere = works.select(
            (
                pl.col("work").is_not_null() * (count.over("work") - count.over("work", "fold"))
            ).alias(name)
            for name, count in {"sources": pl.col("source").sum(), "citers": pl.len()}.items()
        )
        features = self._relative(pl.concat(tables), words, elsewhere, papers)
        # PST-Bench's labels never fall on an entry that was not read as an article.
        analytic = references["analytic"].to_numpy()
        only_articles = "analytic" not in self.settings.without and not labels[~analytic].any()
        rows = analytic | (not only_articles)
        scale = features.std(axis=0) + 1e-6
        weights = _fit_ranking(
            (features[rows] / scale).clip(-_CLIP, _CLIP),
            labels[rows],
            papers[rows],
            self.settings.penalty,
        )
        self._learned = {
            "words": scorer.weights,
            "scale": scale,
            "weights": weights,
            "only_articles": np.array([only_articles]),
        }

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        learned, references, (table, contexts) = (
            self._learned,
            query.documents.references,
            self._read(query),
        )
        papers = references["id"].rle_id().to_numpy().astype(np.int64)
        works = references.select(work=title_key(pl.col("title"))).join(
            self._record, on="work", how="left", maintain_order="left"
        )
        features = self._relative(
            table, WordScorer(learned["words"]).score(bags(contexts)), works.fill_null(0), papers
        )
        scores = (features / learned["scale"]).clip(-_CLIP, _CLIP) @ learned["weights"]
        return query.answer(
            np.exp(
                _log_shares(
                    scores
                    - _FAR_BEHIND * (learned["only_articles"] & ~references["analytic"].to_numpy()),
                    papers,
                )
            )
        )

    def _read(self, query: TracingQuery) -> tuple[pl.DataFrame, pl.Series]:
        reader, without = Reader(query), self.settings.without
        tables = [
            reader.plain(),
            *(getattr(reader, group)() for group in get_args(Group) if group not in without),
        ]
        return pl.concat(tables, how="horizontal").drop(set(without) & {"analytic"}).cast(
            pl.Float32
        ), reader.contexts()

    def _relative(
        self, table: pl.DataFrame, words: Floats, record: pl.DataFrame, papers: Ints
    ) -> Floats:
        """All features, damped, and less their mean over each paper's references."""
        sources, citers = record["sources"].to_numpy(), record["citers"].to_numpy()
        learned = {"words": [words], "fame": [sources, (sources + 0.1) / (citers + 3)]}
        columns = [
            column
            for name, columns in learned.items()
            if name not in self.settings.without
            for column in columns
        ]
        values = np.column_stack([table.fill_null(0).to_numpy(), *columns]).astype(np.float64)
        values = np.sign(values) * np.log1p(np.abs(values))
        sizes = np.bincount(papers)
        return values - (np.add.reduceat(values, sizes.cumsum() - sizes) / sizes[:, None])[papers]

    def write_state(self, folder: Path) -> None:
        save_file(self._learned, folder / "weights.safetensors")
        self._record.write_parquet(folder / "record.parquet")

    def read_state(self, folder: Path) -> None:
        self._learned, self._record = (
            load_file(folder / "weights.safetensors"),
            pl.read_parquet(folder / "record.parquet"),
        )


def _log_shares(scores: Floats, papers: Ints) -> Floats:
    """The log of a softmax over each paper's references."""
    highest = np.full(papers.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, papers, scores)
    lowered = scores - highest[papers]
    return lowered - np.log(np.bincount(papers, np.exp(lowered))[papers])


def _fit_ranking(
    features: Floats, labels: NDArray[np.bool_], papers: Ints, penalty: float
) -> Floats:
    """Weights under which the sources get most of their paper's softmax. Each paper weighs the same, as in MAP."""
    sources = np.bincount(papers, labels)[papers]
    wanted = labels / np.maximum(sources, 1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = _log_shares(features @ weights, papers)
        slope = features.T @ (np.exp(logs) * (sources > 0) - wanted) + 2 * penalty * weights
        return float(penalty * weights @ weights - wanted @ logs), slope

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
