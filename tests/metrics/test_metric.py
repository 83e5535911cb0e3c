import polars as pl
import pytest

from citebench import CitebenchError, Metric
from citebench.metrics import measure

TABLE = pl.DataFrame({"id": ["a", "a", "b"], "truth": [1, 2, 6], "prediction": [0, 0, 0]})


def metric(**way):
    return Metric("mine", "Mine", lower_is_better=True, **way)


@pytest.mark.parametrize("values", [pl.col("truth"), TABLE["truth"], TABLE["truth"].to_numpy()])
def test_a_mean_over_rows_knows_each_rows_paper(values):
    mean = metric(per_row=lambda table: values)
    assert mean.of(TABLE) == 3
    assert mean.values(TABLE).rows() == [("a", 1), ("a", 2), ("b", 6)]


def test_a_mean_over_papers_weighs_them_alike():
    mean = metric(per_paper=lambda table: table.group_by("id").agg(value=pl.col("truth").max()))
    assert mean.of(TABLE) == 4


def test_a_row_without_a_value_is_left_out():
    assert metric(per_row=lambda table: pl.Series([1, None, 2])).of(TABLE) == 1.5


def test_a_mean_of_nothing_is_undefined():
    assert metric(per_row=lambda table: pl.col("truth")).of(TABLE.clear()) is None


@pytest.mark.parametrize("ways", [{}, {"compute": len, "per_row": len}])
def test_it_takes_exactly_one_way_to_its_value(ways):
    with pytest.raises(CitebenchError, match="exactly one"):
        metric(**ways)


def test_a_metric_that_does_not_apply_is_not_measured():
    assert measure([metric(compute=len, applies=lambda table: False)], TABLE) == {"n": 3}
