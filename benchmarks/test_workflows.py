"""Source tracing, sentiment, imports, forecasts and boards, each on a small and a ten times larger input."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import citebench
from benchmarks.dumps import write_aminer
from citebench.data.datasets import demos
from citebench.data.formats import pst
from citebench_prone.embedding import adjacency, embed

pytestmark = pytest.mark.parametrize("times", [1, 10])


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


def test_leaderboard(measure, times):
    corpus = replace(citebench.simulate(3000 * times, seed=1), simulated=False)
    for model in ("mean", "median", "persistence", "in-degree"):
        for seed in range(3):
            citebench.run("sequence", model, corpus, seed=seed)
    assert Path("results/site/index.html") in measure(citebench.leaderboard, "leaderboard")
