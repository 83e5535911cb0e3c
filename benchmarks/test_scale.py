"""The paper's scale: 1.6M simulated papers with 11.6M citations.

Run with `tox -e bench -- -m scale`. BENCHMARK_SHARE=0.01 tries them at a hundredth of the size.
"""

import json
import os
import subprocess

import numpy as np
import pytest

import citebench
from benchmarks.commands import CITEBENCH, run_measured
from benchmarks.dumps import write_aminer
from citebench.kit.graph.model import select_each
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import Timeline
from citebench_prone.embedding import adjacency, embed
from tests.corpora import write_parquet

pytestmark = pytest.mark.scale
SHARE = float(os.environ.get("BENCHMARK_SHARE", "1"))
PAPERS = round(1_600_000 * SHARE)
TARGETS = round(300_000 * SHARE)
NODES = round(1_000_000 * SHARE)
RECORDS = round(5_000_000 * SHARE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_parquet(
        citebench.simulate(PAPERS, references=7.45, seed=11), tmp_path_factory.mktemp("scale")
    )


def test_load(benchmark, folder):
    assert len(benchmark.pedantic(lambda: citebench.open_dataset(folder)).corpus) == PAPERS


def test_subgraphs_of_6400_targets(benchmark, folder):
    """Five two-hop snapshots each, with the paper's caps, laid out for four layers."""
    corpus = citebench.open_dataset(folder).corpus.cut(2019)
    graphs = Timeline(corpus, np.zeros((len(corpus), 1), np.float32)).window(2019, 5)
    batches = np.random.default_rng(0).permutation(len(corpus))[:6400].reshape(-1, 64)

    def sample():
        snapshots = (
            separate_subgraphs(year, 4)
            for batch in batches
            for year in select_each(graphs, batch, 100, 20)
        )
        return sum(len(snapshot.papers) for snapshot in snapshots)

    benchmark.extra_info["papers_per_target"] = (
        benchmark.pedantic(sample, warmup_rounds=1) / batches.size
    )


@pytest.mark.parametrize("model", ["persistence", "trees", "dppdcc-shared", "citecast"])
def test_run(benchmark, folder, model):
    """The whole command, with an empty cache."""
    command = [*CITEBENCH, "run", "--task=impact", f"--model={model}", f"--data={folder}"]
    command += ["--last-full-year=2020", "--json"]
    if model == "dppdcc-shared":
        command.append("--set=text=tfidf")
    if model != "citecast":
        command.append(f"--max-targets={TARGETS}")
    done = benchmark.pedantic(lambda: subprocess.run(command, stdout=subprocess.PIPE, check=True))
    record = json.loads(done.stdout)
    assert record["metrics"]["total"]["n"] >= TARGETS
    benchmark.extra_info.update(
        record["metrics"]["total"], peak_memory_mb=record["peak_memory_mb"], **record["details"]
    )


def test_prone_on_a_million_nodes(benchmark):
    rng = np.random.default_rng(0)
    first, second = (
        rng.integers(NODES, size=10 * NODES),
        (NODES * rng.random(10 * NODES) ** 2).astype(int),
    )
    assert benchmark.pedantic(lambda: embed(adjacency(first, second, NODES))).shape == (NODES, 128)


def test_import_of_five_million_records(benchmark, tmp_path):
    """The whole command. Memory is the peak of the sum over all its processes."""
    command = [*CITEBENCH, "data", "import", "large", "--format=aminer", "--json"]
    source = write_aminer(tmp_path / "dblp.json", RECORDS)

    output, megabytes = benchmark.pedantic(lambda: run_measured([*command, source]))
    benchmark.extra_info.update(
        peak_memory_mb=megabytes, bytes_a_record=source.stat().st_size // RECORDS
    )
    assert json.loads(output)["papers"] == RECORDS
