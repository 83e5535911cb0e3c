"""What must hold for every registered model."""

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.registry import load
from citebench.testing.scenarios import tables, tangled
from tests.corpora import counts_only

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
EVERY_CASE = [(spec.task, spec.name, {}) for spec in citebench.list().models]
EVERY_CASE += [
    ("impact", "gnn", {"conv": conv, "gru": conv == "none"}) for conv in ("gat", "hgt", "none")
]
EVERY_CASE += [
    ("sequence", "gcn-lstm", {"features": "history"}),
    ("impact", "specter", {"train_layers": None}),
]
CASES = [case for case in EVERY_CASE if case[0] not in {"source-tracing", "sentiment"}]
NETWORKS = [
    case
    for case in CASES
    if "precision" in load(citebench.list().model(*case[:2])).Settings.model_fields
]


def each(cases):
    return pytest.mark.parametrize(
        "case", cases, ids=[f"{task}-{name}{extra or ''}" for task, name, extra in cases]
    )


@pytest.fixture
def settings(case, tiny_bert):
    """Small settings for the case's model."""
    fields = load(citebench.list().model(*case[:2])).Settings.model_fields
    return {
        name: value for name, value in (QUICK | {"checkpoint": tiny_bert}).items() if name in fields
    } | case[2]


@pytest.fixture
def predict(case, settings):
    def run(corpus, changes=None, **arguments):
        result = citebench.run(
            *case[:2],
            corpus,
            settings=settings | (changes or {}),
            device="cpu",
            **YEARS | arguments,
        )
        return pl.read_parquet(result.predictions).drop("truth")

    return run


@each(EVERY_CASE)
def test_it_passes_the_plugin_checks(case, settings):
    verdicts = citebench.check_plugin(case[1], task=case[0], settings=settings)
    skipped = {"future", "optional_columns"} if case[0] == "sentiment" else set()
    skipped |= (
        {"optional_columns"} if case[1] in {"scibert", "specter"} and case in CASES else set()
    )
    assert {
        name: verdict
        for name, verdict in verdicts.items()
        if verdict[0] != "passed" and name.removeprefix(f"{case[0]}-") not in skipped
    } == {}
    assert "failed" not in [verdict for verdict, _ in verdicts.values()]


@each(CASES)
def test_it_runs_on_a_corpus_of_counts_alone(case, predict):
    predictions = predict(counts_only(tangled(0, 150), since=2006))["prediction"]
    assert predictions.is_finite().all()
    assert predictions.n_unique() > 1 or case[1] not in {"persistence", "trees", "citecast"}


@each([case for case in CASES if case[1] not in {"scibert", "specter"}])
def test_it_needs_nothing_but_ids_years_and_citations(predict):
    papers, citations = tables(tangled(1))
    bare = citebench.build_corpus(papers.select("id", "year"), citations, last_full_year=2012)
    assert predict(bare, test_year=2006, horizon=4)["prediction"].is_finite().all()


@each([case for case in CASES if case[0] != "impact" and case[:2] != ("sequence", "citecast")])
def test_it_runs_under_the_published_protocol(case, predict):
    years = {"test_year": 2012, "horizon": 13} if case[0] == "sequence" else {}
    assert predict(tangled(0, 150), protocol="published", **years)["prediction"].is_finite().all()


@each([case for case in NETWORKS if case[1] not in {"scibert", "gcn", "lstm", "citecast"}])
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
        return citebench.run(task, model, settings=settings, split="valid", out=None).metrics[
            "total"
        ]["male"]

    quicker = {"width": 32, "learning_rate": 0.005} | (
        {"dropout": 0.1} if name == "ba-cite" else {}
    )
    assert error(name, max_steps=steps, validations=3, **quicker) < min(
        error("mean"), error("median")
    )
