import numpy as np
import pytest
import torch

from citebench.kit.graph import ops
from citebench.kit.graph.hgt import BlockHGT
from citebench.kit.graph.neighbourhood import neighbourhood
from citebench.kit.graph.schema import AUTHOR, VENUE, Schema
from citebench.kit.graph.timeline import YearGraph
from citebench.testing.corpora import tangled

SCHEMA = Schema((AUTHOR, VENUE))


@pytest.mark.slow
@pytest.mark.parametrize("fused_devices", [{"cpu"}, set()])
def test_outputs_and_gradients_equal_those_of_pytorch_geometric(fused_devices, monkeypatch):
    monkeypatch.setattr(ops, "FUSED_DEVICES", fused_devices)
    torch.manual_seed(0)
    corpus = tangled(0)
    graph = YearGraph(corpus, np.zeros((len(corpus), 1), np.float32), SCHEMA)
    inputs, (block, _) = neighbourhood(graph, np.array([3, 20, 59]), 2, 4, SCHEMA.relations)
    layer = BlockHGT(tuple(SCHEMA.relations), width=8, heads=2)
    for weights in layer.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    nodes = {kind: torch.randn(len(rows), 8) for kind, rows in inputs.items()}
    links = {
        name: ops.edge_index(block.edges[relation], torch.device("cpu"))
        for relation, name in layer.types.items()
    }
    whole = layer.conv({kind: nodes[kind] for kind in layer.kinds}, links)
    theirs = {kind: states[: block.own[kind]] for kind, states in whole.items()}
    ours = layer(block, nodes)

    def gradients(states):
        total = sum(each.square().sum() for each in states.values())
        return torch.autograd.grad(total, list(layer.parameters()))

    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4)
    torch.testing.assert_close(gradients(ours), gradients(theirs), rtol=1e-3, atol=1e-3)
