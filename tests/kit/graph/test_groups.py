import numpy as np
import pytest
import torch
from torch.nn.functional import leaky_relu

from citebench.kit.graph import groups, ops, threads
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.groups import Rows

# Groups that are empty, shorter than a tile of the kernels, and longer than a cached block.
SIZES = [7, 0, 2, 300]


@pytest.fixture(params=["compiled", "three threads", "plain"])
def each_path(request, monkeypatch):
    monkeypatch.setattr(groups, "beats_blas", lambda: True)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3 if "three" in request.param else 1)
    monkeypatch.setattr(threads, "_NUMBERS_FOR_THREADS", 0)
    if request.param == "plain":
        monkeypatch.setattr(ops, "FUSED_DEVICES", set())


@pytest.mark.parametrize(
    ("inputs", "outputs"), [(8, 24), (6, 8), pytest.param(144, 32, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("step", [1, 2])
def test_each_row_takes_its_groups_weights(each_path, step, inputs, outputs):
    torch.manual_seed(0)
    picked = np.arange(0, sum(SIZES), step)
    rows = Rows(SIZES).subset(picked)
    owners = picked % 5
    x = torch.randn(sum(SIZES), inputs, requires_grad=True)
    weight = torch.randn(len(SIZES), outputs, inputs, requires_grad=True)
    start = torch.randn(5, outputs, requires_grad=True)
    direction = torch.randn(len(picked), outputs)

    def with_gradients(out):
        return [out, *torch.autograd.grad((out * direction).sum(), [x, weight, start])]

    matrices = weight[np.repeat(range(len(SIZES)), SIZES)[picked]]
    expected = leaky_relu(start[owners] + (matrices * x[picked, None]).sum(2), 0.1)
    found = rows.linear(x, weight, start, Edges.one_each(owners, 5), 0.1)
    torch.testing.assert_close(
        with_gradients(found), with_gradients(expected), rtol=1e-4, atol=1e-4
    )


def test_a_start_without_edges_has_a_row_for_each_and_is_left_as_it_was(each_path):
    start = torch.arange(16.0).view(2, 8)
    weight = torch.stack([torch.eye(8), -torch.eye(8)])
    out = Rows([1, 1]).linear(torch.ones(2, 8), weight, start)
    assert out.flatten().tolist() == [*range(1, 9), *range(7, 15)]
    assert start.flatten().tolist() == list(range(16))


def test_a_tensor_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="do not fit groups of"):
        Rows([2, 2]).linear(torch.zeros(3, 8), torch.zeros(2, 8, 8))
