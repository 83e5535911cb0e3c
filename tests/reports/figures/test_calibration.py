import pytest

from citebench.reports.figures import predicted_against_true


def test_each_size_of_forecast_has_the_quantiles_of_its_truths():
    chart = predicted_against_true([1] * 11 + [50] * 11, [*range(11), *range(100, 111)])
    median, perfect = chart.lines
    assert median.x == pytest.approx([1, 50])
    assert median.y == pytest.approx([5, 105])
    assert median.band.low == pytest.approx([1, 101])
    assert median.band.high == pytest.approx([9, 109])
    assert perfect.x == perfect.y == pytest.approx([0, 109])


def test_a_bin_of_few_papers_is_left_out():
    chart = predicted_against_true([1] * 5 + [50] * 4, [2] * 9)
    assert chart.lines[0].x == pytest.approx([1])
