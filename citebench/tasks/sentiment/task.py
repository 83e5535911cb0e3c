"""Sentiment change: clusters of cited papers, with controls for what a silhouette cannot show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from citebench.data.corpus import Floats
from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError, PredictionsError, count_of
from citebench.metrics import silhouettes
from citebench.tasks.base import Options, Task
from citebench.tasks.exhibits import Exhibit
from citebench.tasks.predictions import answer_columns, join_truth
from citebench.tasks.sentiment.exhibits import cluster_exhibits
from citebench.tasks.sentiment.metrics import FEATURES, METRICS

# The structure functions of the EDR estimators need five values.
SHORTEST = 5
FEWEST_PAPERS = 4
# A silhouette takes time in the square of this.
MOST_PAPERS = 20_000
SHUFFLES = 10
RESAMPLES = 10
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
        """The table that `predict` returns.

        `clusters` has a number for each paper, and so has each of the `features`. These span the
        space that was clustered, in which the silhouette is taken.
        """
        ids = self.papers["id"]
        named = {f"feature_{name}": values for name, values in features.items()}
        columns = answer_columns(ids, (len(self),), clusters, named)
        return pl.DataFrame({"id": ids, **columns}).cast(dict.fromkeys(columns, pl.Float64))


Predict = Callable[[SentimentQuery], pl.DataFrame]


class Sentiment(Task):
    """Clusters the cited papers of `data`, and takes none of the `options`.

    There are no labels, so `fit` gets the same query as `predict`.
    """

    metrics = METRICS
    ranked_by = None
    default_model = "edr"
    predictor = "citebench.forecasting.clusters:ClusterPredictor"

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        self.refuse_options(*vars(options))
        dataset = open_dataset(data, holds="sentiments")
        self.adopt(dataset)
        self._regimes = dataset.corpus.regimes
        self._papers = dataset.corpus.global_sequences().filter(pl.col("length") >= SHORTEST)
        citers = f"{SHORTEST} citers that praise or blame them"
        if not FEWEST_PAPERS <= self._papers.height <= MOST_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} has {count_of(self._papers.height, 'cited paper')} with at "
                f"least {citers}. Clustering takes from {FEWEST_PAPERS} to {MOST_PAPERS:,}."
            )
        too_short = len(dataset.corpus) - self._papers.height
        self.data_facts = {
            "papers": len(dataset.corpus),
            "sentences": dataset.corpus.sentences.height,
            "too_short": too_short,
        }
        if too_short:
            left_out = count_of(too_short, "cited paper")
            self.remarks.append(f"Left out: {left_out} with fewer than {citers}.")

    def training(self) -> SentimentQuery:
        """All papers."""
        return SentimentQuery(self._papers)

    def queries(self) -> Iterator[SentimentQuery]:
        """All papers, in one query."""
        yield SentimentQuery(self._papers)

    def ask(self, predict: Predict) -> pl.DataFrame:
        """What `predict` answers for the papers, beside what it answers for the controls."""
        # Every model and seed meets the same controls.
        random = np.random.RandomState(0)
        real = self._clustered(predict, self._papers)
        shuffled = [self._clustered(predict, self._shuffled(random)) for _ in range(SHUFFLES)]
        resampled = [self._clusters_of_a_sample(predict, random) for _ in range(RESAMPLES)]
        return real.with_columns(
            shuffled_clusters=np.column_stack([answer["prediction"] for answer in shuffled]),
            shuffled_silhouettes=np.column_stack([_widths(answer) for answer in shuffled]),
            resampled_clusters=np.column_stack(resampled),
        )

    def truth(self) -> pl.DataFrame:
        """The papers, with the planted regime as their `truth` where the data is simulated."""
        if self._regimes is None:
            return self._papers.with_columns(truth=pl.lit(None, pl.Int64))
        planted = self._regimes.rename({"regime": "truth"})
        return self._papers.join(planted, on="id", maintain_order="left")

    @classmethod
    def exhibits(cls, table: pl.DataFrame) -> dict[str, Exhibit]:
        """The sequences of a `table` by cluster, and its papers by how much they fluctuate."""
        return cluster_exhibits(table)

    def _clustered(self, predict: Predict, papers: pl.DataFrame) -> pl.DataFrame:
        answer = join_truth(predict(SentimentQuery(papers)), papers.select("id"), self.key)
        if not answer.select(FEATURES).width:
            raise PredictionsError(
                "A silhouette needs the features too: query.answer(clusters, name=values, ...)."
            )
        return answer

    def _shuffled(self, random: np.random.RandomState) -> pl.DataFrame:
        sequences = [random.permutation(each).tolist() for each in self.training().sequences]
        return self._papers.with_columns(sequence=pl.Series(sequences))

    def _clusters_of_a_sample(self, predict: Predict, random: np.random.RandomState) -> Floats:
        """NaN for each paper outside the sample."""
        size = self._papers.height
        rows = np.sort(random.permutation(size)[: int(_RESAMPLED_SHARE * size)])
        clusters = np.full(size, np.nan)
        clusters[rows] = self._clustered(predict, self._papers[rows])["prediction"]
        return clusters


def _widths(answer: pl.DataFrame) -> Floats:
    """Each paper's silhouette, or NaN where that is undefined."""
    widths = silhouettes(answer.select(FEATURES), answer["prediction"])
    return np.full(answer.height, np.nan) if widths is None else widths
