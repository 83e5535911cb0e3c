import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from citebench import metrics


def test_silhouette_by_hand():
    expected = np.mean([1 - 1 / 4.5, 1 - 1 / 3.5, 1 - 1 / 3.5, 1 - 1 / 4.5])
    assert metrics.silhouette([[0], [1], [4], [5]], [0, 0, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize("size", [12, 1200])
def test_silhouettes_equal_scikit_learn(size):
    random = np.random.default_rng(0)
    points = random.normal(size=(size, 3))
    clusters = [9, *random.integers(3, size=size - 1)]
    expected = silhouette_samples(points, clusters)
    assert metrics.silhouettes(points, clusters) == pytest.approx(expected)


def test_equal_points_have_a_silhouette_of_zero():
    assert metrics.silhouette([[1]] * 4, [0, 0, 1, 1]) == 0


def test_one_cluster_has_no_silhouette():
    assert metrics.silhouette([[0], [1]], [0, 0]) is None


def test_adjusted_rand_by_hand():
    assert metrics.adjusted_rand([0, 0, 1, 1], [0.5, 0.5, 0.25, 0.25]) == 1
    assert metrics.adjusted_rand([0, 0, 1, 1], [0, 1, 0, 1]) == pytest.approx(-0.5)


def test_the_share_that_clusters_explain():
    expected = 1 - (4 / 2) / (20 / 3)
    assert metrics.explained_share([1, 3, 5, 7], [0, 0, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize(("points", "clusters"), [(1, 1), (9, 1), (9, 2), (50, 40), (200_000, 3)])
def test_the_adjusted_rand_index_is_that_of_scikit_learn(points, clusters):
    first, noise = np.random.default_rng(0).integers(clusters, size=(2, points))
    second = np.maximum(first, noise)
    assert metrics.adjusted_rand(first, second) == adjusted_rand_score(first, second)
