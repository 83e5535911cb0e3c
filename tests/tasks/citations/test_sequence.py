from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.tasks import Options
from citebench.tasks.citations.connected import connected_graph
from citebench.tasks.citations.impact import Impact
from citebench.tasks.citations.sequence import Sequence
from citebench.testing.corpora import tangled
from tests.corpora import increments

YEARS = {"test_year": 2009, "horizon": 3}


def test_steps_count_from_the_cut_and_the_last_is_the_truth_of_impact():
    corpus = tangled(0, 120)
    task = Sequence(corpus, Options(**YEARS))
    (query,), examples, truth = task.queries(), task.training().examples(), task.truth()
    for step in (1, 2, 3):
        assert truth.filter(step=step)["truth"].to_list() == increments(corpus, query, step)
        assert examples.labels[:, step - 1].tolist() == increments(corpus, examples, step)
    assert (
        truth.filter(step=3)
        .select("id", "truth")
        .equals(Impact(corpus, Options(**YEARS)).truth().select("id", "truth"))
    )
    assert not hasattr(query, "labels")


def test_persistence_repeats_the_last_k_years():
    corpus = tangled(0, 120)
    table = pl.read_parquet(citebench.run("sequence", "persistence", corpus, **YEARS).predictions)
    (query,) = Sequence(corpus, Options(**YEARS)).queries()
    for step in (1, 2, 3):
        past = replace(query, corpus=replace(query.corpus, last_full_year=2009 - step))
        assert table.filter(step=step)["prediction"].to_list() == increments(corpus, past, step)


@pytest.mark.parametrize("protocol", ["strict", "published"])
def test_a_sequence_model_enters_impact_through_its_last_step(small, add_model, protocol):
    class Probe(citebench.Model):
        def fit(self, training):
            self.shape = training.examples().labels.shape[1:]

        def predict(self, query):
            return query.answer(np.arange(1, 1 + self.shape[0]) * 10)

    add_model(Probe, "sequence")
    table = pl.read_parquet(
        citebench.run("impact", "probe", small, horizon=3, protocol=protocol).predictions
    )
    assert table.drop("prediction").equals(Impact(small, Options(horizon=3)).truth())
    assert table["prediction"].unique().to_list() == [30]
    assert citebench.list().tasks_of("probe") == ["impact", "sequence"]


def test_the_connected_graph_follows_the_branch_that_holds_most_papers_over_time():
    years = {"a": 2000, "b": 2000, "x": 2001, "y": 2001, "z": 2001, "bridge": 2002, "alone": 2000}
    pairs = [("b", "a"), ("y", "x"), ("z", "x"), ("bridge", "a"), ("bridge", "x")]
    papers, citations = (
        pl.DataFrame({"id": list(years), "year": list(years.values())}),
        pl.DataFrame(pairs, ["citing", "cited"], orient="row"),
    )
    graph = connected_graph(citebench.build_corpus(papers, citations, last_full_year=2002))
    # From a: 2 + 2 + 6 papers. From x: 0 + 3 + 6, though its component is the largest in 2001.
    assert dict(graph.papers.select("id", "year").rows()) == {"a": 2000, "b": 2000} | dict.fromkeys(
        ["bridge", "x", "y", "z"], 2002
    )


def test_the_published_protocol_splits_papers_at_random_and_shows_the_answer():
    task = Sequence("demo", Options(protocol="published"))
    training, (query,) = task.training(), task.queries()
    parts = [set(part.ids) for part in (training.examples(), *training.valid, query)]
    assert [len(part) / len(query.corpus) for part in parts] == pytest.approx(
        [0.6, 0.2, 0.2], abs=0.04
    )
    assert len(set.union(*parts)) == sum(map(len, parts))
    assert query.step_years.tolist() == [*range(2011, 2021)]
    assert (task.truth()["year"] <= 2010 + task.truth()["step"]).all()
    assert (
        citebench.run("sequence", "in-degree", protocol="published", horizon=20).metrics["total"][
            "male"
        ]
        == 0
    )
    assert citebench.run("sequence", "in-degree").metrics["total"]["male"] > 0.5


def test_a_window_longer_than_the_corpus_is_refused(small):
    with pytest.raises(CitebenchError, match="do not lie within"):
        Sequence(small, Options(protocol="published", horizon=20))


def test_a_file_of_steps_is_scored(small, tmp_path):
    result = citebench.run("sequence", "persistence", small, horizon=2)
    table = pl.read_parquet(result.predictions).reverse()
    table.write_csv(tmp_path / "mine.csv")
    assert list(result.metrics) == ["total", "step_1", "step_2"]
    assert (
        citebench.score("sequence", tmp_path / "mine.csv", small, horizon=2).metrics
        == result.metrics
    )
    with pytest.raises(CitebenchError, match="whole numbers"):
        citebench.score("sequence", table.with_columns(pl.col("step") + 0.5), small, horizon=2)
