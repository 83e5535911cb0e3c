import numpy as np
import polars as pl
import pytest

from citebench import Metric
from citebench.reports.boards.resampling import resampled
from citebench.tasks.citations.metrics import RMSLE, SPEARMAN

PAPERS = 400


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    rate = random.gamma(2, 3, PAPERS)
    ids = [f"p{number}" for number in range(PAPERS)]
    return pl.DataFrame(
        {"id": ids, "year": 2000, "truth": random.poisson(rate), "prediction": rate}
    )


@pytest.mark.parametrize("metric", [RMSLE, SPEARMAN], ids=lambda metric: metric.name)
def test_a_metric_that_is_no_mean_has_the_spread_of_a_plain_bootstrap(metric, table):
    (score,) = resampled(metric, [[table]])
    draws = np.random.default_rng(1).integers(PAPERS, size=(400, PAPERS))
    spread = np.std([metric.of(table[rows]) for rows in draws])
    assert score.value == pytest.approx(metric.of(table))
    assert score.estimate().variance ** 0.5 == pytest.approx(spread, rel=0.2)


def test_a_metric_that_is_undefined_without_some_paper_has_no_interval(table):
    def first_truth(table):
        return table.filter(id="p0")["truth"].mean()

    metric = Metric("first", "First", lower_is_better=True, compute=first_truth)
    assert resampled(metric, [[table]]) == [None]
