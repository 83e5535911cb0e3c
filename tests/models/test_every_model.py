"""What must hold for every registered model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench.registry import find, load
from citebench.tasks import Options
from tests.corpora import tables, tangled, with_another_future

QUICK = {"max_steps": 4, "validations": 2, "width": 8, "batch_size": 16, "rounds": 10, "min_leaf": 3, "cuts": 2}
YEARS = {"test_year": 2010, "horizon": 2}
CASES = [(spec, {}) for spec in citebench.list().models]
CASES += [
    (citebench.list().model("impact", "gnn"), {"conv": conv, "gru": conv == "none"}) for conv in ("gat", "hgt", "none")
]
every_model = pytest.mark.parametrize(
    ("spec", "extra"), CASES, ids=[f"{s.task}-{s.name}-{e.get('conv', '')}" for s, e in CASES]
)


def quick(spec, extra):
    return {name: value for name, value in QUICK.items() if name in load(spec).Settings.model_fields} | extra


def predictions(spec, extra, corpus, **arguments):
    result = citebench.run(spec.task, spec.name, corpus, settings=quick(spec, extra), device="cpu", **YEARS | arguments)
    return pl.read_parquet(result.predictions).drop("truth")


@every_model
def test_changing_everything_after_the_cut_changes_no_prediction(spec, extra, tmp_path, monkeypatch):
    corpus = tangled(0, 150)
    before = predictions(spec, extra, corpus)
    monkeypatch.setenv("CITEBENCH_CACHE", str(tmp_path / "another cache"))
    assert_frame_equal(predictions(spec, extra, with_another_future(corpus, 2010)), before, check_exact=True)
    assert before["prediction"].n_unique() > 1 or spec.name in {"mean", "median"}


@every_model
def test_it_needs_nothing_but_ids_years_and_citations(spec, extra):
    papers, citations = tables(tangled(1))
    bare = citebench.build_corpus(papers.select("id", "year"), citations, last_full_year=2012)
    assert predictions(spec, extra, bare, test_year=2006, horizon=4)["prediction"].is_finite().all()


@every_model
def test_it_predicts_the_same_after_saving_and_in_any_order(spec, extra, tmp_path):
    task = load(find("task", spec.task, citebench.list().tasks))(tangled(2, 150), Options(**YEARS))
    model_type, query = load(spec), next(task.queries())
    model = model_type(model_type.Settings.parse(quick(spec, extra)), citebench.Context(device="cpu"))
    model.fit(task.training())
    model.save(tmp_path / "model")
    shuffled = replace(query, rows=np.random.default_rng(0).permutation(query.rows))
    again = model_type.load(tmp_path / "model", "cpu").predict(shuffled)
    assert_frame_equal(again, model.predict(query), check_row_order=False, check_exact=True)


@pytest.mark.parametrize("name", ["dppdcc", "dppdcc-shared", "h2cgl", "gnn"])
def test_a_seed_repeats_another_differs_and_bfloat16_stays_close(name):
    spec, corpus = citebench.list().model("impact", name), tangled(0, 150)
    first, again, other = (predictions(spec, {}, corpus, seed=seed) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)
    rounded = predictions(spec, {"precision": "bfloat16"}, corpus)
    assert 0 < (np.log1p(rounded["prediction"]) - np.log1p(first["prediction"])).abs().mean() < 0.02


@pytest.mark.parametrize("name", ["dppdcc", "dppdcc-shared", "h2cgl", "gnn", "trees"])
def test_it_learns(name):
    corpus, spec = citebench.simulate(700, years=10, references=4, seed=3), citebench.list().model("impact", name)
    settings = quick(spec, {}) | (
        {"rounds": 60} if name == "trees" else {"max_steps": 40, "width": 16, "batch_size": 48, "snapshots": 3}
    )
    errors = [
        citebench.run("impact", model, corpus, settings=s, horizon=2).metrics["total"]["male"]
        for model, s in ((name, settings), ("median", {}))
    ]
    assert errors[0] < errors[1]
