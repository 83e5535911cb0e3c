"""Sentiment change: clusters of cited papers, with controls for what a silhouette cannot show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from citebench.data.corpus import Floats
from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError, PredictionsError
from citebench.metrics import silhouettes
from citebench.tasks.base import Options, Task
from citebench.tasks.exhibits import Exhibit, GroupedLines
from citebench.tasks.predictions import join_truth
from citebench.tasks.sentiment.metrics import FEATURES, METRICS

# The structure functions of the EDR estimators need five values.
SHORTEST = 5
FEWEST_PAPERS = 4
# A silhouette takes time in the square of this.
MOST_PAPERS = 20_000
SHUFFLES = RESAMPLES = 10
_RESAMPLED_SHARE = 0.8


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
        columns = {"prediction": clusters} | {
            f"feature_{name}": values for name, values in features.items()
        }
        return pl.DataFrame(
            {"id": self.papers["id"]}
            | {name: np.asarray(values, np.float64) for name, values in columns.items()}
        )


class Sentiment(Task):
    """There are no labels, so `fit` gets the same query as `predict`. The controls are asked as further queries."""

    metrics = METRICS
    ranked_by = None
    default_model = "edr"
    predictor = "citebench.forecasting.clusters:ClusterPredictor"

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
        self.data_facts = {
            "papers": size + short,
            "sentences": dataset.corpus.sentences.height,
            "too_short": short,
        }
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
            if not answer.select(FEATURES).width:
                raise PredictionsError(
                    "A silhouette needs the features too: query.answer(clusters, name=values, ...)."
                )
            return answer

        # Every model and seed meets the same controls.
        random, papers, size = np.random.RandomState(0), self._papers, self._papers.height
        real, sequences = clustered(papers), SentimentQuery(papers).sequences
        shuffled = [
            clustered(
                papers.with_columns(
                    sequence=pl.Series([random.permutation(each).tolist() for each in sequences])
                )
            )
            for _ in range(SHUFFLES)
        ]
        resampled = np.full((size, RESAMPLES), np.nan)
        for column in resampled.T:
            rows = np.sort(random.permutation(size)[: int(_RESAMPLED_SHARE * size)])
            column[rows] = clustered(papers[rows])["prediction"]
        widths = [silhouettes(answer.select(FEATURES), answer["prediction"]) for answer in shuffled]
        return real.with_columns(
            shuffled_clusters=np.column_stack([answer["prediction"] for answer in shuffled]),
            shuffled_silhouettes=np.column_stack(
                [np.full(size, np.nan) if each is None else each for each in widths]
            ),
            resampled_clusters=resampled,
        )

    def truth(self) -> pl.DataFrame:
        if self._regimes is None:
            return self._papers.with_columns(truth=pl.lit(None, pl.Int64))
        return self._papers.join(
            self._regimes.rename({"regime": "truth"}), on="id", maintain_order="left"
        )

    @classmethod
    def exhibits(cls, table: pl.DataFrame) -> dict[str, Exhibit]:
        sequence = pl.col("sequence")
        stances = sequence.list.eval(
            (pl.element().filter(pl.element() != 0.5) > 0.5).cast(pl.Int8).diff().abs()
        )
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
        by_cluster = papers.sort("cluster", maintain_order=True).group_by(
            "cluster", maintain_order=True
        )
        lines = {
            f"Cluster {cluster}": dict(members.select("id", "sequence").iter_rows())
            for (cluster,), members in by_cluster
        }
        return {
            "Sequences by cluster": GroupedLines(
                lines, across="citing papers, oldest first", up="their share of praise"
            ),
            "Papers by fluctuation": papers.drop("sequence"),
        }
