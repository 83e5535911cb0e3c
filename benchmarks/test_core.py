"""The core: start-up, import, cut, features, sampling and scoring."""

import subprocess
import sys
from string import digits

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.forecasting.groups import grouping_of
from citebench.kit.features import paper_features
from citebench.kit.graph.model import select_each
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import Timeline
from citebench.tasks import Options
from citebench.tasks.citations.impact import Impact
from citebench.testing.corpora import tables
from tests.corpora import write_folder, write_parquet
from tests.literal.graphs import Graph, Year


@pytest.mark.parametrize("command", ["list", "--help"])
def test_start_up(measure, command):
    line = [sys.executable, "-m", "citebench", command]
    measure(lambda: subprocess.run(line, check=True, capture_output=True), "start-up")


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_import(measure, corpus, tmp_path, kind):
    {"csv": write_folder, "parquet": write_parquet}[kind](corpus, tmp_path)
    assert len(measure(lambda: citebench.open_dataset(tmp_path), "import").corpus) == len(corpus)


def test_cut(measure, corpus):
    assert measure(lambda: corpus.cut(2015), "cut").years[-1] == 2015


def test_grouping_by_authors(measure, corpus):
    """The authors get names of letters, which every third paper shortens to an initial."""
    letters = pl.element().str.extract(r"(\d+)").str.replace_many(list(digits), list("abcdefghij"))
    full = pl.col("authors").list.eval("Q" + letters + ", Ada")
    short = pl.col("authors").list.eval("Q" + letters + ", A.")
    authors = pl.when(pl.int_range(pl.len()) % 3 == 0).then(short).otherwise(full)
    papers = corpus.papers.with_columns(authors=authors)
    grouping = measure(lambda: grouping_of("authors", [(papers, None)]), "grouping")
    assert grouping.groups["also_written"].count()


def test_features(measure, corpus):
    _, features = measure(lambda: paper_features(corpus, np.arange(len(corpus))), "features")
    assert len(features) == len(corpus)


def test_scoring(measure, corpus):
    predictions = next(Impact(corpus, Options()).queries()).answer(1)
    result = measure(lambda: citebench.score("impact", predictions, corpus), "scoring")
    assert result.metrics["total"]["male"] > 0


@pytest.mark.parametrize("version", ["literal", "fast"])
def test_sampling(measure, corpus, version):
    """Five two-hop subgraphs for each of 64 targets."""
    text = np.zeros((len(corpus), 1), np.float32)
    targets = np.random.default_rng(0).permutation(len(corpus.cut(2016)))[:64]
    group = f"sampling, {len(corpus)} papers"
    if version == "fast":
        graphs = Timeline(corpus, text).window(2020, 5)
        assert measure(
            lambda: [separate_subgraphs(year, 4) for year in select_each(graphs, targets, 100, 20)],
            group,
        )
    else:
        years = [Year(corpus, year, text) for year in range(2016, 2021)]
        assert measure(
            lambda: [
                Graph(year, year.subgraph(target, 100, 20)) for year in years for target in targets
            ],
            group,
        )


@pytest.mark.parametrize("hubs", [False, True], ids=["plain", "hubs"])
@pytest.mark.parametrize("model", ["trees", "dppdcc", "h2cgl", "dppdcc-shared"])
def test_hubs(benchmark, model, hubs):
    """A short run on 60,000 papers, with or without one of 50,000 citations and 3,000 authors."""
    papers, citations = tables(citebench.simulate(60_000, years=8, references=3))
    if hubs:
        team = pl.lit([f"member {number}" for number in range(3000)])
        papers = papers.with_columns(
            authors=pl.when(pl.int_range(pl.len()) == 0).then(team).otherwise("authors")
        )
        citations = citations.vstack(
            papers[1:50_001].select(citing="id", cited=pl.lit(papers["id"][0]))
        )
    corpus = citebench.build_corpus(papers, citations, last_full_year=2020, simulated=True)
    settings = {"rounds": 10} if model == "trees" else {"max_steps": 5, "validations": 1}
    benchmark.group = f"hubs, {model}"
    result = benchmark.pedantic(
        lambda: citebench.run(
            "impact", model, corpus, settings=settings, horizon=1, max_targets=1000
        )
    )
    benchmark.extra_info["peak_memory_mb"] = result.peak_memory_mb
