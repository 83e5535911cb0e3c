"""Sentiment change: clusters of cited papers, with controls for what a silhouette cannot show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from citebench import metrics
from citebench.corpus import Floats
from citebench.datasets import Data, open_dataset
from citebench.errors import CitebenchError, PredictionsError
from citebench.pages.charts import sequences_by_cluster
from citebench.tasks.predictions import join_truth
from citebench.tasks.task import Metrics, Options, Task

# The structure functions of the EDR estimators need five values.
SHORTEST = 5
FEWEST_PAPERS = 4
# A silhouette takes time in the square of this.
MOST_PAPERS = 20_000
SHUFFLES = RESAMPLES = 10
_RESAMPLED_SHARE = 0.8
_FEATURES = pl.col("^feature_.*$")


@dataclass(frozen=True, eq=False)
class SentimentQuery:
    """The papers to cluster: `papers` has `id`, `sequence`, `length`, `g1`, `g2` and `g3`."""

    papers: pl.DataFrame

    def __len__(self) -> int:
        return self.papers.height

    @property
    def sequences(self) -> list[Floats]:
        """For each paper, the share of praise in each citing paper, oldest first."""
        return [np.array(sequence) for sequence in self.papers["sequence"].to_list()]

    def answer(self, clusters: ArrayLike, **features: ArrayLike) -> pl.DataFrame:
        """Each paper's cluster, and its place in the space that was clustered, which the silhouette is taken in."""
        columns = {"prediction": clusters} | {f"feature_{name}": values for name, values in features.items()}
        return pl.DataFrame(
            {"id": self.papers["id"]} | {name: np.asarray(values, np.float64) for name, values in columns.items()}
        )


class Sentiment(Task):
    """There are no labels, so `fit` gets the same query as `predict`. The controls are asked as further queries."""

    version = 1
    ranked_by = None

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        self.refuse_options(*vars(options))
        self.adopt(dataset := open_dataset(data, holds="sentiments"))
        self._regimes = dataset.corpus.regimes
        self._papers = dataset.corpus.global_sequences().filter(pl.col("length") >= SHORTEST)
        size, short = self._papers.height, len(dataset.corpus) - self._papers.height
        if not FEWEST_PAPERS <= size <= MOST_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} has {size:,} cited papers with at least {SHORTEST} citers that praise or blame "
                "them. "
                f"Clustering takes from {FEWEST_PAPERS} to {MOST_PAPERS:,}."
            )
        self.years = {}
        self.data_facts = {"papers": size + short, "sentences": dataset.corpus.sentences.height, "too_short": short}
        self.remarks = [
            f"Left out: {short:,} cited papers with fewer than {SHORTEST} citers that praise or blame them."
        ]

    def training(self) -> SentimentQuery:
        return SentimentQuery(self._papers)

    def queries(self) -> Iterator[SentimentQuery]:
        yield SentimentQuery(self._papers)

    def ask(self, predict: Callable[[SentimentQuery], pl.DataFrame]) -> pl.DataFrame:
        def clustered(papers: pl.DataFrame) -> pl.DataFrame:
            answer = join_truth(predict(SentimentQuery(papers)), papers.select("id"), self.key)
            if not answer.select(_FEATURES).width:
                raise PredictionsError("A silhouette needs the features too: query.answer(clusters, name=values, ...).")
            return answer

        # Every model and seed meets the same controls.
        random, papers, size = np.random.RandomState(0), self._papers, self._papers.height
        real, sequences = clustered(papers), SentimentQuery(papers).sequences
        shuffled = [
            clustered(
                papers.with_columns(sequence=pl.Series([random.permutation(each).tolist() for each in sequences]))
            )
            for _ in range(SHUFFLES)
        ]
        resampled = np.full((size, RESAMPLES), np.nan)
        for column in resampled.T:
            rows = np.sort(random.permutation(size)[: int(_RESAMPLED_SHARE * size)])
            column[rows] = clustered(papers[rows])["prediction"]
        widths = [metrics.silhouettes(answer.select(_FEATURES), answer["prediction"]) for answer in shuffled]
        return real.with_columns(
            shuffled_clusters=np.column_stack([answer["prediction"] for answer in shuffled]),
            shuffled_silhouettes=np.column_stack([np.full(size, np.nan) if each is None else each for each in widths]),
            resampled_clusters=resampled,
        )

    def truth(self) -> pl.DataFrame:
        if self._regimes is None:
            return self._papers.with_columns(truth=pl.lit(None, pl.Int64))
        return self._papers.join(self._regimes.rename({"regime": "truth"}), on="id", maintain_order="left")

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        clusters, features = table["prediction"].to_numpy(), table.select(_FEATURES)
        scores = {
            "n": table.height,
            "clusters": len(np.unique(clusters)),
            "silhouette": metrics.silhouette(features, clusters) if features.width else None,
        }
        if "resampled_clusters" in table.columns:
            widths = table["shuffled_silhouettes"].to_numpy()
            shuffled, resampled = (table[f"{name}_clusters"].to_numpy().T for name in ("shuffled", "resampled"))
            scores |= {
                "shuffled_silhouette": None if np.isnan(widths).all() else float(np.nanmean(widths)),
                "shuffled_ari": fmean(metrics.adjusted_rand(clusters, other) for other in shuffled),
                "stability": fmean(
                    metrics.adjusted_rand(clusters[~np.isnan(other)], other[~np.isnan(other)]) for other in resampled
                ),
            }
        scores["length_r2"] = metrics.explained_share(table["length"].log(), clusters)
        if not table["truth"].has_nulls():
            scores["planted_ari"] = metrics.adjusted_rand(table["truth"], clusters)
        return {"total": scores}

    @classmethod
    def exhibits(cls, table: pl.DataFrame) -> dict[str, str | pl.DataFrame]:
        sequence = pl.col("sequence")
        stances = sequence.list.eval((pl.element().filter(pl.element() != 0.5) > 0.5).cast(pl.Int8).diff().abs())
        papers = table.select(
            "id",
            cluster=pl.col("prediction").rank("dense"),
            fluctuation=sequence.list.eval(pl.element().diff().abs()).list.mean().round(3),
            changes=stances.list.sum(),
            length="length",
            g1="g1",
            g2="g2",
            g3=pl.col("g3").round(3),
            sequence=sequence,
        ).sort("fluctuation", "id", descending=[True, False])
        return {
            "Sequences by cluster": sequences_by_cluster(papers.select("cluster", "id", "sequence").rows()),
            "Papers by fluctuation": papers.drop("sequence"),
        }
