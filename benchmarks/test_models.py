"""Each model's training step and inference, with DPPDCC and H²CGL beside their literal versions."""

import numpy as np
import pytest
import torch

import citebench
from citebench.kit.graph.schema import DEFAULT_SCHEMA
from citebench.kit.training import make_optimizer, take_step
from citebench.registry import load
from citebench_gnn.network import SCHEMA as GNN_SCHEMA
from tests.literal import dppdcc, h2cgl
from tests.literal.compare import Pair

NEURAL = ["dppdcc", "h2cgl", "dppdcc-shared", "gnn"]
LITERAL_LOSSES = {"dppdcc": dppdcc.batch_loss, "h2cgl": h2cgl.batch_loss}
VERSIONS = [*((name, "fast") for name in NEURAL), *((name, "literal") for name in LITERAL_LOSSES)]


def prepared(name, corpus):
    """A model with its default settings, and 16 targets, or a whole batch if they share a graph."""
    settings = {"class_bounds": (2, 6)} if name == "h2cgl" else {}
    schema = GNN_SCHEMA if name == "gnn" else DEFAULT_SCHEMA
    pair = Pair(load(citebench.list().model("impact", name)), settings, corpus, 16, schema)
    size = 16 if name in LITERAL_LOSSES else pair.settings.batch_size
    return pair, np.random.default_rng(0).permutation(len(corpus))[:size]


@pytest.mark.parametrize(("name", "version"), VERSIONS)
def test_training_step(measure, corpus, name, version):
    pair, targets = prepared(name, corpus)
    optimizer = make_optimizer(pair.network, pair.settings)
    loss = pair.model.loss if version == "fast" else lambda part: LITERAL_LOSSES[name](pair, part)

    def step():
        take_step(pair.network, optimizer, pair.parts(targets, np.random.default_rng(0)), loss, 5)

    measure(step, f"{name} training step, {len(corpus)} papers")
    assert optimizer.state


@pytest.mark.parametrize(("name", "version"), VERSIONS)
def test_inference(measure, corpus, name, version):
    pair, targets = prepared(name, corpus)
    literal = {"dppdcc": dppdcc, "h2cgl": h2cgl}.get(name)

    @torch.no_grad()
    def infer():
        if version == "fast":
            return pair.model.infer(pair.parts(targets))["prediction"]
        return [
            literal.encode(pair.network.encoder, pair.settings, row, pair.intact(row))
            for row in targets
        ]

    assert len(measure(infer, f"{name} inference, {len(corpus)} papers")) == len(targets)


@pytest.mark.parametrize("name", ["persistence", "trees"])
def test_whole_run(benchmark, corpus, name):
    benchmark.group = "whole run"
    result = benchmark.pedantic(lambda: citebench.run("impact", name, corpus, out=None))
    assert result.metrics["total"]["male"] > 0
