"""Four sets of features, each standardised and clustered in the same way."""

from abc import abstractmethod

import numpy as np
import polars as pl
from pydantic import Field

from citebench import CitebenchError, Floats, SentimentQuery, Settings
from citebench.kit import silhouette
from citebench.kit.saving import Rule
from citebench_sentiment.edr import NAMES, dissipation_rates
from citebench_sentiment.kmeans import kmeans

_CLUSTERS = range(2, 10)
# Many papers leave less to chance, so restarts x papers is bounded, and k is chosen on a sample.
_RESTARTED_POINTS = 20_000
_FEWEST_RESTARTS = 3
_SAMPLE = 1000


class ClusterSettings(Settings):
    k: int | None = Field(None, ge=2)
    restarts: int = Field(200, ge=1)


class Clustering(Rule):
    Settings = ClusterSettings
    settings: ClusterSettings

    @abstractmethod
    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """A value for each paper, by name."""

    def predict(self, query: SentimentQuery) -> pl.DataFrame:
        query = SentimentQuery(query.papers.sort("id"))
        features = self.features(query)
        raw = np.column_stack(list(features.values())).astype(np.float64)
        spread = raw.std(axis=0)
        points = (raw - raw.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
        most, wanted = (
            min(len(np.unique(points.round(9), axis=0)), len(points) - 1),
            self.settings.k,
        )
        if wanted and wanted >= len(points):
            raise CitebenchError(
                f"k={wanted} is too many clusters for the {len(points)} papers of a run or its controls."
            )
        rng = np.random.default_rng(self.context.seed)
        restarts = min(
            self.settings.restarts, max(_FEWEST_RESTARTS, _RESTARTED_POINTS // len(points))
        )
        sizes = sorted({min(k, most) for k in ([wanted] if wanted else _CLUSTERS)})
        sample = rng.permutation(len(points))[:_SAMPLE]
        labels = max(
            (kmeans(points, k, restarts, rng) for k in sizes),
            key=lambda each: silhouette(points[sample], each[sample]) or 0,
        )
        # Numbered in the order of their first papers, so that equal clusterings look equal.
        first, inverse = np.unique(labels, return_index=True, return_inverse=True)[1:]
        return query.answer(
            first.argsort().argsort()[inverse] + 1, **dict(zip(features, points.T, strict=True))
        )


class Edr(Clustering):
    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        return dict(zip(NAMES, dissipation_rates(query.sequences).T, strict=True))


class GValues(Clustering):
    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        return {name: query.papers[name].to_numpy() for name in ("g1", "g2", "g3")}


class EdrG(Edr, GValues):
    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        return Edr.features(self, query) | GValues.features(self, query)


class Length(Clustering):
    """The reciprocal sets the short sequences apart, as the estimators' bias does."""

    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        return {"shortness": 1 / query.papers["length"].to_numpy()}
