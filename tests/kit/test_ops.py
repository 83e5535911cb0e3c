import numpy as np
import pytest
import torch
from scipy import sparse

from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges


def attend(edges, keys, queries, a):
    weights = ops.softmax(edges, ops.additive_scores(edges, keys, queries, a, 0.2))
    return ops.aggregate(edges, keys, weights, queries) + ops.average(edges, keys)


@pytest.mark.parametrize(
    ("receivers", "senders", "density"),
    [(5, 7, 0.4), (900, 700, 0.02), (4, 3, 0), (3, 0, 0), (0, 2, 0)],
)
def test_kernels_equal_plain_torch_in_outputs_and_gradients(
    receivers, senders, density, monkeypatch
):
    edges = Edges.from_matrix(
        sparse.csr_array(np.random.default_rng(0).random((receivers, senders)) < density)
    )
    torch.manual_seed(0)
    inputs = [
        torch.randn(shape, requires_grad=True) for shape in ((senders, 12), (receivers, 12), (3, 4))
    ]
    direction = torch.randn(receivers, 12)
    results = []
    for devices in ({"cpu"}, set()):
        monkeypatch.setattr(ops, "FUSED_DEVICES", devices)
        out = attend(edges, *inputs)
        results.append([out, *torch.autograd.grad((out * direction).sum(), inputs)])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_equals_the_cpu():
    edges = Edges.from_matrix(sparse.csr_array(np.random.default_rng(0).random((50, 40)) < 0.1))
    inputs = [torch.randn(shape) for shape in ((40, 12), (50, 12), (3, 4))]
    torch.testing.assert_close(
        attend(edges, *(x.cuda() for x in inputs)).cpu(),
        attend(edges, *inputs),
        rtol=1e-3,
        atol=1e-4,
    )


def test_softmax_survives_huge_scores():
    edges = Edges(np.int32([0, 2, 3]), np.int32([0, 1, 0]), 2)
    assert ops.softmax(edges, torch.tensor([[1e4], [-1e4], [-1e4]]))[
        :, 0
    ].tolist() == pytest.approx([1, 0, 1])


def test_a_tensor_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="5 rows"):
        ops.aggregate(Edges.one_each(np.array([4]), 5), torch.zeros(2, 3))
