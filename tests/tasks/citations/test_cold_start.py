import math

import polars as pl
import pytest

import citebench
from citebench.data.datasets import Dataset
from citebench.tasks import Options
from citebench.tasks.citations.cold_start import ColdStart
from citebench.testing.corpora import tangled, with_another_future
from tests.corpora import increments


def three_cohorts(corpus):
    return Dataset("three", corpus, horizon=1, test_year=2011, cohorts=3)


def test_each_cohort_is_seen_in_its_own_year_with_citations_to_it_hidden():
    corpus = tangled(0, 150)
    task = ColdStart(three_cohorts(corpus), Options())
    training, queries = task.training(), list(task.queries())
    assert [query.year for query in queries] == [2009, 2010, 2011]
    assert task.truth()["truth"].to_list() == [
        count for query in queries for count in increments(corpus, query)
    ]
    assert [examples.year for examples in training.recent()] == [2007, 2006, 2003, 2001, 2000]
    for query in (*queries, *training.recent(), *training.valid):
        whole = corpus.cut(query.year)
        new = whole.years == query.year
        assert new[query.rows].all()
        assert query.corpus.citation_counts().tolist() == (whole.citation_counts() * ~new).tolist()
    assert corpus.cut(2010).citation_counts()[queries[1].rows].any()
    with pytest.raises(ValueError, match="not known in 2009"):
        training.examples(2009)


@pytest.mark.parametrize(
    ("model", "settings"),
    [("trees", {"min_leaf": 3, "rounds": 9}), ("ba-cite", {"max_steps": 3, "width": 8})],
)
def test_the_first_cohorts_predictions_ignore_the_later_cohorts(model, settings):
    corpus = tangled(0, 150)
    results = [
        citebench.run("cold-start", model, three_cohorts(c), settings=settings)
        for c in (corpus, with_another_future(corpus, 2009))
    ]
    first, second = (
        pl.read_parquet(result.predictions).filter(year=2009).drop("truth") for result in results
    )
    assert first.equals(second)


def test_some_papers_of_every_training_cohort_are_held_out():
    training = ColdStart("demo", Options()).training()
    held_out = {name for examples in training.valid for name in examples.ids}
    assert len(training.valid) > 5
    assert all(held_out.isdisjoint(examples.ids) for examples in training.recent())


def test_the_published_protocol_has_the_papers_cohorts():
    task = ColdStart("demo", Options(protocol="published"))
    training = task.training()
    assert training.examples().year == 2013
    assert [cut.year for cut in training.valid] == [2014]
    assert [query.year for query in task.queries()] == [2015]


def test_groups_come_from_the_past():
    old = [(f"old{n}", 2000, "ABCD"[n % 4], "veteran") for n in range(12)]
    new = [
        ("w", 2002, "A", "veteran;novice"),
        ("x", 2002, "B", "novice"),
        ("y", 2002, None, ""),
        ("z", 2002, "E", "veteran"),
    ]
    papers = pl.DataFrame(
        [*old, *new, ("end", 2003, "B", "")], ["id", "year", "venue", "authors"], orient="row"
    )
    citations = pl.DataFrame(
        {"citing": ["old1", "end", "end", "end"], "cited": ["old0", "x", "old1", "old5"]}
    )
    truth = ColdStart(
        citebench.build_corpus(papers, citations, last_full_year=2003), Options(horizon=1)
    ).truth()
    assert truth.select("id", "high_tier", "newcomer").rows() == [
        ("w", True, False),
        ("x", False, True),
        ("y", False, True),
        ("z", False, False),
    ]


def test_scores_by_hand():
    table = pl.DataFrame(
        {
            "year": [1, 1, 2, 2],
            "truth": [0, 3, 1, 0],
            "prediction": [0.0, 3, 0, 1],
            "high_tier": [True, True, True, False],
        }
    )
    scores = ColdStart.score(table.with_columns(newcomer=False))
    assert scores["total"]["ndcg_at_10"] == pytest.approx((1 + 1 / math.log2(3)) / 2)
    assert scores["total"]["spearman"] == pytest.approx(0)
    assert scores["worst_group"] == scores["other_tier"]
    assert scores["worst_group"]["male"] == pytest.approx(math.log(2))
    assert [scores[name]["n"] for name in ("newcomer", "low_cited", "high_cited")] == [0, 2, 2]


@pytest.mark.parametrize(("name", "targets"), [("vispub", 649), ("hepth", 2803)])
def test_real_cohorts(real_data, name, targets):
    mean, trees = (
        citebench.run("cold-start", model, name).metrics["total"] for model in ("mean", "trees")
    )
    assert mean["n"] == targets
    assert trees["male"] < min(mean["male"], 0.78 * 1.05)


def test_validation_scores_no_cohort_of_the_test(small):
    data = Dataset("three", small, horizon=1, test_year=2019, cohorts=3)
    queries = citebench.task("cold-start", data, split="valid").queries
    assert [query.year for query in queries] == [2014, 2015, 2016]
