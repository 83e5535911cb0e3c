from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from scipy import stats

import citebench
from citebench import CitebenchError
from citebench_citecast.field import Field
from citebench_citecast.network import Ensemble
from citebench_citecast.season import seasons


def test_the_field_recovers_a_planted_curve_and_growth():
    curve, born = np.array([2, 10, 8, 6, 4, 3, 2, 1, 1, 1]), np.repeat(np.arange(2000, 2010), 100)
    papers = pl.DataFrame({"id": np.arange(1000), "year": born})
    counts = pl.concat(
        papers.filter(born <= year).with_columns(
            year=year, count=np.rint(10 * curve[year - born[born <= year]] * 1.1 ** (year - 2009))
        )
        for year in range(2000, 2010)
    )
    field = Field(citebench.build_corpus(papers, counts=counts, last_full_year=2009))
    assert field.ahead(np.array([999]), 3)[0] == pytest.approx([100, 80, 60], rel=0.02)
    assert field.growth(2) == pytest.approx([1.1**0.85, 1.1 ** (0.85 + 0.85**2)], rel=0.01)


def test_the_loss_is_that_of_a_rounded_log_logistic_count():
    network, offsets = Ensemble(1, 1, 2, 3).eval(), torch.tensor([[[0.1, 2.0, 5.0]]]).log()
    median, spread = (
        values.detach().numpy().ravel() for values in network(torch.zeros(1, 1, 1), offsets)
    )
    assert np.exp(median) == pytest.approx([0.1, 2.1, 7.1])
    law = stats.fisk(1 / spread[:2], scale=np.exp(median[:2]))
    surprise = -np.log(law.cdf([0.5, 6.5]) - law.cdf([0, 5.5])).sum()
    error = np.log(7 / 3.1) - 0.05
    assert network.loss(
        torch.zeros(1, 1, 1), offsets, torch.tensor([[[0.0, 6.0, -1.0]]])
    ).item() == pytest.approx((surprise + error) / 3, rel=1e-4)


def test_ids_give_the_season_only_if_citations_agree():
    ids, rng = (
        pl.Series([f"arXiv:0801.{number:04}" for number in range(300)]),
        np.random.default_rng(0),
    )
    pairs = rng.integers(300, size=(2, 900))

    def corpus(citing, cited):
        return citebench.build_corpus(
            pl.DataFrame({"id": ids, "year": 2008}),
            pl.DataFrame({"citing": ids[citing], "cited": ids[cited]}),
        )

    assert seasons(corpus(pairs.max(axis=0), pairs.min(axis=0))) == pytest.approx(
        (np.arange(300) + 0.5) / 300
    )
    assert seasons(corpus(*pairs)) is None


@pytest.mark.parametrize("task", ["impact", "sequence", "cold-start"])
def test_on_simulated_data_it_beats_trees_with_intervals_that_hold(task):
    corpus = citebench.simulate(4000, seed=3)
    ours, trees = (
        citebench.run(task, name, corpus, test_year=2014, horizon=3, settings=settings)
        for name, settings in (("citecast", {}), ("trees", {"rounds": 100}))
    )
    table, scores = ours.table(), ours.metrics["total"]
    assert scores["male"] < trees.metrics["total"]["male"]
    assert 0.7 < scores["coverage_cited"] < 0.95
    assert (
        table.select(
            (pl.col("lower") <= pl.col("prediction")) & (pl.col("prediction") <= pl.col("upper"))
        )
        .to_series()
        .all()
    )
    assert table["expected"].sum() == pytest.approx(
        table["truth"].sum(), rel=0.35
    )  # the level is a guess
    assert (
        citebench.score(task, ours.predictions, corpus, test_year=2014, horizon=3).metrics
        == ours.metrics
    )


def test_a_published_protocol_gives_it_no_later_cohort(small):
    assert (
        citebench.run(
            "cold-start", "citecast", small, protocol="published", test_year=2015, horizon=3
        ).training_cuts
        == 5
    )
    with pytest.raises(CitebenchError, match="asks for none"):
        citebench.run("sequence", "citecast", replace(small), protocol="published")
