"""What holds for every metric of a truth and a prediction."""

from functools import partial

import numpy as np
import pytest

from citebench import metrics

METRICS = [
    metrics.male,
    metrics.rmsle,
    metrics.log_r2,
    metrics.spearman,
    metrics.average_precision,
    partial(metrics.ndcg, k=10),
]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_depend_on_the_order_of_tied_rows(metric, seed):
    random = np.random.default_rng(seed)
    truth, prediction = random.poisson(1.5, (2, 40))
    order = random.permutation(40)
    expected = metric(truth, prediction)
    assert metric(truth[order], prediction[order]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_it_is_undefined_without_targets(metric):
    assert metric([], []) is None
