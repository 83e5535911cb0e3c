import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans

from citebench import CitebenchError, SentimentQuery
from citebench_sentiment.edr import NAMES, dissipation_rates
from citebench_sentiment.kmeans import kmeans
from citebench_sentiment.model import ClusterSettings, EdrG, GValues

SEQUENCE = [0.0, 1.0, 0.5, 0.0, 1.0, 1.0, 0.25, 0.0]


@pytest.fixture
def query():
    """Three pairs of papers that lie far apart in `g1`, listed against the order of their ids."""
    g1 = [50, 51, 0, 1, 100, 101]
    papers = pl.DataFrame(
        {"id": list("abcdef"), "sequence": [SEQUENCE] * 6, "g1": g1, "g2": 7, "g3": 0.1}
    )
    return SentimentQuery(papers.reverse())


def test_the_estimators_give_the_reference_values():
    even, odd = dissipation_rates([np.array(SEQUENCE), np.array(SEQUENCE[:-1])])
    assert even == pytest.approx(
        [0.0859403, 0.224664, 0.0462538, -0.0946118, 0.159003, 0.0550552, -0.0348957], rel=1e-5
    )
    assert odd == pytest.approx(
        [0.0921328, 0.225013, 0.0244203, -4.62336e-06, 0.111794, 0.0389815, -0.058193], rel=1e-5
    )


@pytest.mark.parametrize("k", [2, 5, 9])
def test_k_means_is_as_good_as_scikit_learns(k):
    points = np.random.default_rng(k).normal(size=(25, 3))
    labels = kmeans(points, k, 200, np.random.default_rng(0))
    clusters = [points[labels == label] for label in range(k)]
    inertia = sum(np.square(cluster - cluster.mean(axis=0)).sum() for cluster in clusters)
    assert inertia <= 1.05 * KMeans(k, n_init=50, random_state=0).fit(points).inertia_


def test_the_silhouette_chooses_k_and_clusters_are_numbered_by_their_first_id(query):
    answer = GValues().predict(query).sort("id")
    assert answer["prediction"].to_list() == [1, 1, 2, 2, 3, 3]


def test_k_can_be_fixed(query):
    assert GValues(ClusterSettings(k=2)).predict(query)["prediction"].n_unique() == 2


def test_a_cluster_for_each_paper_is_refused(query):
    with pytest.raises(CitebenchError, match="k=6 is too many clusters for the 6 papers"):
        GValues(ClusterSettings(k=6)).predict(query)


def test_features_are_standardised(query):
    answer = GValues().predict(query)
    assert answer["feature_g1"].std(ddof=0) == pytest.approx(1)
    assert answer["feature_g3"].to_list() == [0] * 6


def test_edr_g_has_both_sets_of_features(query):
    assert list(EdrG().features(query)) == [*NAMES, "g1", "g2", "g3"]
