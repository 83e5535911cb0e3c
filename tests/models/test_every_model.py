"""What must hold for every registered model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench.registry import find, load
from citebench.tasks import Options
from tests.corpora import tables, tangled, with_another_future, with_other_citations_at_birth

QUICK = {
    "max_steps": 4,
    "validations": 2,
    "width": 8,
    "lstm_width": 8,
    "batch_size": 16,
    "rounds": 10,
    "min_leaf": 3,
    "cuts": 2,
}
YEARS = {"test_year": 2010, "horizon": 2}
CASES = [(spec.task, spec.name, {}) for spec in citebench.list().models]
CASES += [("impact", "gnn", {"conv": conv, "gru": conv == "none"}) for conv in ("gat", "hgt", "none")]
CASES += [("sequence", "gcn-lstm", {"features": "history"}), ("impact", "specter", {"train_layers": None})]
NETWORKS = [case for case in CASES if "precision" in load(citebench.list().model(*case[:2])).Settings.model_fields]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[f"{task}-{name}{extra or ''}" for task, name, extra in cases])


@pytest.fixture
def settings(case, tiny_bert):
    """Small settings for the case's model."""
    fields = load(citebench.list().model(*case[:2])).Settings.model_fields
    return {name: value for name, value in (QUICK | {"checkpoint": tiny_bert}).items() if name in fields} | case[2]


@pytest.fixture
def predict(case, settings):
    def run(corpus, changes=None, **arguments):
        result = citebench.run(
            *case[:2], corpus, settings=settings | (changes or {}), device="cpu", **YEARS | arguments
        )
        return pl.read_parquet(result.predictions).drop("truth")

    return run


@each(CASES)
def test_changing_everything_after_the_cut_changes_no_prediction(case, predict, tmp_path, monkeypatch):
    corpus = tangled(0, 150)
    before, changed = predict(corpus), with_another_future(corpus, 2010)
    if case[0] == "cold-start":
        changed = with_other_citations_at_birth(changed, 2010)
    monkeypatch.setenv("CITEBENCH_CACHE", str(tmp_path / "another cache"))
    assert_frame_equal(predict(changed), before, check_exact=True)
    assert before["prediction"].n_unique() > 1 or case[1] in {"mean", "median"}


@each([case for case in CASES if case[1] not in {"scibert", "specter"}])
def test_it_needs_nothing_but_ids_years_and_citations(predict):
    papers, citations = tables(tangled(1))
    bare = citebench.build_corpus(papers.select("id", "year"), citations, last_full_year=2012)
    assert predict(bare, test_year=2006, horizon=4)["prediction"].is_finite().all()


@each([case for case in CASES if case[0] != "impact"])
def test_it_runs_under_the_published_protocol(case, predict):
    years = {"test_year": 2012, "horizon": 13} if case[0] == "sequence" else {}
    assert predict(tangled(0, 150), protocol="published", **years)["prediction"].is_finite().all()


@each(CASES)
def test_it_predicts_the_same_after_saving_and_in_any_order(case, settings, tmp_path):
    task = load(find("task", case[0], citebench.list().tasks))(tangled(2, 150), Options(**YEARS))
    model_type, query = load(citebench.list().model(*case[:2])), next(task.queries())
    model = model_type(model_type.Settings.parse(settings), citebench.Context(device="cpu"))
    model.fit(task.training())
    model.save(tmp_path / "model")
    shuffled = replace(query, rows=np.random.default_rng(0).permutation(query.rows))
    again = model_type.load(tmp_path / "model", "cpu").predict(shuffled)
    assert_frame_equal(again, model.predict(query), check_row_order=False, check_exact=True)


@each([case for case in NETWORKS if case[1] not in {"scibert", "gcn", "lstm"}])
def test_a_seed_repeats_another_differs_and_bfloat16_stays_close(predict):
    corpus = tangled(0, 150)
    first, again, other = (predict(corpus, seed=seed) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)
    rounded = predict(corpus, {"precision": "bfloat16"})
    assert (np.log1p(rounded["prediction"]) - np.log1p(first["prediction"])).abs().mean() < 0.02


@pytest.mark.parametrize(
    ("task", "name", "steps"),
    [
        ("impact", "dppdcc", 60),
        ("impact", "dppdcc-shared", 30),
        ("impact", "h2cgl", 100),
        ("impact", "gnn", 40),
        ("sequence", "gcn-lstm", 60),
        ("cold-start", "ba-cite", 150),
    ],
)
def test_with_little_training_it_beats_the_constants_on_demo(task, name, steps):
    def error(model, **settings):
        return citebench.run(task, model, settings=settings, split="valid", out=None).metrics["total"]["male"]

    quicker = {"width": 32, "learning_rate": 0.005} | ({"dropout": 0.1} if name == "ba-cite" else {})
    assert error(name, max_steps=steps, validations=3, **quicker) < min(error("mean"), error("median"))
