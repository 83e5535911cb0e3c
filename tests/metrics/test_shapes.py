import math
from functools import partial

import numpy as np
import pytest

from citebench import metrics
from citebench.errors import CallError

TRUTH = np.array([0, 1, 3])
METRICS = [
    metrics.absolute_log_errors,
    metrics.male,
    metrics.rmsle,
    metrics.log_r2,
    metrics.spearman,
    metrics.average_precision,
    metrics.adjusted_rand,
    metrics.explained_share,
    partial(metrics.ndcg, k=2),
    partial(metrics.mean_over_groups, metrics.male, TRUTH),
    lambda truth, other: metrics.coverage(truth, truth, other),
    lambda truth, other: metrics.pinball(truth, {0.5: other}),
    lambda truth, other: metrics.silhouette(truth[:, None], other),
]


@pytest.mark.parametrize("other", [TRUTH[:, None], TRUTH[:2], TRUTH[:1]])
@pytest.mark.parametrize("metric", METRICS)
def test_unequal_shapes_are_refused(metric, other):
    with pytest.raises(CallError, match=r"the shapes \(3,\) and"):
        metric(TRUTH, other)


def test_one_number_stands_for_all_predictions():
    assert metrics.male(TRUTH, 0) == pytest.approx(math.log(2 * 4) / 3)
    assert metrics.spearman(TRUTH, 1) == 0
