from math import log

import pytest

import citebench
from citebench.forecasting.newcomers import Newcomers, lagged

# The papers of 2010-2013 received 12, 9, 5 and 1 citations each in 2011-2013, and 12 in 2014-2016.
PERSISTED = [12, 9, 5, 1]


@pytest.mark.parametrize("task", ["impact", "sequence"])
@pytest.mark.parametrize("model", ["median", "persistence"])
def test_persistence_is_the_last_years_again(steady, task, model):
    backtest = citebench.predict(task, model, steady, horizon=3).backtest
    scores = backtest["models"]["persistence"]
    assert backtest["years"] == [2014, 2016]
    assert backtest["true_total"] == 48 * 12
    assert scores["expected_total"] == 12 * sum(PERSISTED)
    assert scores["male"] == pytest.approx(sum(log(13 / (1 + n)) for n in PERSISTED) / 4)


def test_a_forecast_by_persistence_is_persistence(steady):
    forecast = citebench.predict("impact", "persistence", steady, horizon=3, group_by="year")
    totals = forecast.totals.sort("year")
    assert totals["expected_2017_2019"].to_list() == [12 * n for n in (12, 12, 12, *PERSISTED)]
    assert totals["backtest_expected_2014_2016"][:4].to_list() == [12 * n for n in PERSISTED]


def test_the_printed_total_of_persistence(mirror, cli):
    done = cli(f"predict --model median --data {mirror}/cases/exports/persistence-total.csv")
    (row,) = (line for line in done.out.splitlines() if line.startswith("persistence  "))
    assert row.split()[2:] == ["432", "576", "-25%"]


def test_the_total_of_the_baseline_for_new_papers_is_its_own(unfinished):
    backtest = citebench.predict("cold-start", "median", unfinished, horizon=2).backtest
    data = lagged(unfinished, Newcomers.of(unfinished))
    own = citebench.run("cold-start", "mean", data, horizon=2).table()["prediction"].sum()
    assert backtest["models"]["mean"]["expected_total"] == pytest.approx(own)


@pytest.mark.parametrize(
    ("task", "baseline", "scored"),
    [
        ("impact", "persistence", "total"),
        ("sequence", "persistence", "step_2"),
        ("cold-start", "mean", "total"),
    ],
)
def test_the_errors_are_those_of_the_benchmarks_runs(unfinished, task, baseline, scored):
    models = citebench.predict(task, "median", unfinished, horizon=2).backtest["models"]
    data = lagged(unfinished, Newcomers.of(unfinished)) if task == "cold-start" else unfinished
    assert list(models) == ["median", baseline]
    for name, scores in models.items():
        run = citebench.run(task, name, data, horizon=2)
        assert scores["male"] == pytest.approx(run.metrics[scored]["male"])


def test_new_papers_are_backtested_from_their_own_year_on(unfinished):
    backtest = citebench.predict("cold-start", "mean", unfinished, horizon=2).backtest
    received = unfinished.citation_counts(2018, 2019)[unfinished.years == 2018]
    assert backtest["years"] == [2018, 2019]
    assert backtest["true_total"] == received.sum()


def test_the_horizon_is_the_longest_that_can_be_backtested(steady):
    assert citebench.predict("impact", "persistence", steady).backtest["years"] == [2014, 2016]
