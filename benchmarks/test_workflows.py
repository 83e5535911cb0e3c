"""Source tracing, sentiment, imports and the verbs of Python, at one and ten times a size."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import citebench
from benchmarks.dumps import write_aminer
from citebench.data.corpus import store
from citebench.data.datasets import demos
from citebench.data.formats import pst
from citebench_prone.embedding import adjacency, embed

pytestmark = pytest.mark.parametrize("times", [1, 10])
STORED = "mine.corpus"
BASELINES = ["mean", "median", "persistence", "in-degree"]


def test_tei(measure, times, tmp_path):
    for name, text in demos.tei_files(100 * times, 1)[0].items():
        (tmp_path / f"{name}.xml").write_text(text)
    assert len(measure(lambda: pst.read(tmp_path), "TEI")) == 100 * times


@pytest.mark.parametrize("model", ["mentions", "trees", "prone", "citetrace"])
def test_source_tracing(measure, times, model):
    documents = demos.documents(100 * times, seed=1)
    result = measure(
        lambda: citebench.run("source-tracing", model, documents, out=None),
        f"source-tracing {model}",
    )
    assert result.metrics["total"]["papers"] == 25 * times


def test_prone(measure, times):
    ends = np.random.default_rng(0).integers(5000 * times, size=(2, 25_000 * times))
    assert len(measure(lambda: embed(adjacency(*ends, 5000 * times)), "ProNE")) == 5000 * times


def test_sentiment(measure, times):
    sentiments = demos.sentiments(20 * times, seed=1)
    result = measure(lambda: citebench.run("sentiment", "edr-g", sentiments, out=None), "sentiment")
    assert result.metrics["total"]["n"] == 20 * times


def test_import(measure, times, tmp_path):
    source = write_aminer(tmp_path / "dblp.json", 10_000 * times)
    assert (
        measure(lambda: citebench.import_data("mine", "aminer", source), "import")["papers"]
        == 10_000 * times
    )


def test_forecast(measure, times):
    corpus = replace(citebench.simulate(2000 * times, seed=1), last_full_year=2019)
    assert measure(
        lambda: citebench.predict(data=corpus, report="report.html"), "forecast"
    ).table.height == len(corpus)


@pytest.fixture
def suite(times):
    """Twelve runs on a stored corpus that boards show."""
    corpus = replace(citebench.simulate(3000 * times, seed=1), simulated=False)
    store.save(corpus, Path(STORED))
    return {"tasks": "sequence", "data": STORED, "models": BASELINES, "seeds": [0, 1, 2]}


def test_sweep(measure, suite):
    folders = (f"round {number}" for number in count())
    assert len(measure(lambda: citebench.sweep(suite, out=next(folders)), "sweep").ran) == 12


@pytest.mark.parametrize("verb", ["leaderboard", "check", "compare", "verify", "dry run", "info"])
def test_verb_on_results(measure, suite, verb):
    citebench.sweep(suite)
    if verb == "check":
        citebench.leaderboard()
    calls = {
        "leaderboard": citebench.leaderboard,
        "check": lambda: citebench.leaderboard(check=True),
        "compare": lambda: citebench.compare(BASELINES),
        "verify": lambda: citebench.verify(data=[STORED]),
        "dry run": lambda: citebench.sweep(suite, dry_run=True).current,
        "info": lambda: citebench.info(STORED),
    }
    assert measure(calls[verb], verb)
