"""Four sets of features, each standardised and clustered in the same way."""

from abc import abstractmethod

import numpy as np
import polars as pl
from pydantic import Field

from citebench import CitebenchError, Floats, Ints, SentimentQuery, Settings
from citebench.kit import silhouette
from citebench.kit.saving import Rule
from citebench_sentiment.edr import NAMES, dissipation_rates
from citebench_sentiment.kmeans import kmeans

_CLUSTERS = range(2, 10)
# Many papers leave less to chance, so restarts x papers is bounded, and k is chosen on a sample.
_RESTARTED_POINTS = 20_000
_FEWEST_RESTARTS = 3
_SAMPLE = 1000
# Smaller differences are rounding errors.
_LEAST_DEVIATION = 1e-12
_DISTINCT_DECIMALS = 9


class ClusterSettings(Settings):
    """The settings of a clustering.

    Attributes
    ----------
    k
        The number of clusters. By default, it is the one with the highest silhouette.
    restarts
        The most restarts of k-means. Many papers get fewer.
    """

    k: int | None = Field(None, ge=2)
    restarts: int = Field(200, ge=1)


class Clustering(Rule):
    """k-means on the standardised features that a subclass gives."""

    Settings = ClusterSettings
    settings: ClusterSettings

    @abstractmethod
    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """By name, a value for each paper of the `query`."""

    def predict(self, query: SentimentQuery) -> pl.DataFrame:
        """The cluster of each paper of the `query`, from 1, beside its standardised features."""
        query = SentimentQuery(query.papers.sort("id"))
        features = self.features(query)
        points = _standardised(np.column_stack(list(features.values())).astype(np.float64))
        clusters = _numbered_in_order(self._cluster(points))
        return query.answer(clusters, **dict(zip(features, points.T, strict=True)))

    def _cluster(self, points: Floats) -> Ints:
        rng = np.random.default_rng(self.context.seed)
        affordable = max(_FEWEST_RESTARTS, _RESTARTED_POINTS // len(points))
        restarts = min(self.settings.restarts, affordable)
        sample = rng.permutation(len(points))[:_SAMPLE]
        candidates = (kmeans(points, k, restarts, rng) for k in self._sizes(points))
        return max(candidates, key=lambda labels: silhouette(points[sample], labels[sample]) or 0)

    def _sizes(self, points: Floats) -> list[int]:
        """The numbers of clusters to try."""
        wanted = self.settings.k
        if wanted and wanted >= len(points):
            raise CitebenchError(
                f"k={wanted} is too many clusters for the {len(points)} papers of a run or its "
                "controls."
            )
        distinct = len(np.unique(points.round(_DISTINCT_DECIMALS), axis=0))
        most = min(distinct, len(points) - 1)
        return sorted({min(k, most) for k in ([wanted] if wanted else _CLUSTERS)})


class Edr(Clustering):
    """Clusters by how turbulent a sequence is."""

    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """The seven dissipation rates of each paper of the `query`."""
        return _rates(query)


class GValues(Clustering):
    """Clusters by the amounts of praise and blame, whatever their order."""

    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """The three g-values of each paper of the `query`."""
        return _g_values(query)


class EdrG(Clustering):
    """Clusters by the features of both `Edr` and `GValues`."""

    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """The dissipation rates and the g-values of each paper of the `query`."""
        return _rates(query) | _g_values(query)


class Length(Clustering):
    """A control, which sets the short sequences apart as the estimators' bias does."""

    def features(self, query: SentimentQuery) -> dict[str, Floats]:
        """The reciprocal of the length of each sequence of the `query`."""
        return {"shortness": 1 / query.papers["length"].to_numpy()}


def _rates(query: SentimentQuery) -> dict[str, Floats]:
    return dict(zip(NAMES, dissipation_rates(query.sequences).T, strict=True))


def _g_values(query: SentimentQuery) -> dict[str, Floats]:
    return {name: query.papers[name].to_numpy() for name in ("g1", "g2", "g3")}


def _standardised(values: Floats) -> Floats:
    """A column that does not vary becomes 0."""
    deviation = values.std(axis=0)
    scale = np.where(deviation > _LEAST_DEVIATION, deviation, np.inf)
    return (values - values.mean(axis=0)) / scale


def _numbered_in_order(labels: Ints) -> Ints:
    """From 1, in the order of their first papers, so that equal clusterings look equal."""
    _, first_papers, clusters = np.unique(labels, return_index=True, return_inverse=True)
    return first_papers.argsort().argsort()[clusters] + 1
