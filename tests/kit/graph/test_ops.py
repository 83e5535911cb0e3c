from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import torch
from scipy import sparse

from citebench.kit.graph import ops, threads
from citebench.kit.graph.edges import Edges


def attend(edges, keys, queries, a):
    """Every operation in turn."""
    scores = ops.additive_scores(edges, keys, queries, a, 0.2)
    scores = scores + ops.dot_scores(edges, keys, queries, len(a))
    heard = ops.aggregate(edges, keys, ops.softmax(edges, scores), queries)
    gain = torch.stack([a.flatten(), 1 - a.flatten()])
    groups = np.arange(len(heard), dtype=np.int32) % 2
    base = ops.average(edges, keys) + ops.aggregate(edges, keys)
    return ops.norm_and_activate(heard, gain, gain.flip(0), groups, 0.1, base)


def outputs_and_gradients(receivers, senders, density):
    rng = np.random.default_rng(0)
    edges = Edges.from_matrix(sparse.csr_array(rng.random((receivers, senders)) < density))
    shapes = (senders, 12), (receivers, 12), (3, 4), (receivers, 12)
    *inputs, direction = (torch.tensor(rng.normal(size=shape)).float() for shape in shapes)
    out = attend(edges, *(tensor.requires_grad_() for tensor in inputs))
    return [out, *torch.autograd.grad((out * direction).sum(), inputs)]


@pytest.fixture
def three_threads(monkeypatch):
    """The kernels divide even the least work among three threads."""
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    monkeypatch.setattr(threads, "_NUMBERS_FOR_THREADS", 0)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("size", [(5, 7, 0.4), (900, 700, 0.02), (4, 3, 0), (3, 0, 0), (0, 2, 0)])
def test_kernels_equal_plain_torch_in_outputs_and_gradients(
    size, count, three_threads, monkeypatch
):
    monkeypatch.setattr(torch, "get_num_threads", lambda: count)
    compiled = outputs_and_gradients(*size)
    monkeypatch.setattr(ops, "FUSED_DEVICES", set())
    torch.testing.assert_close(compiled, outputs_and_gradients(*size), rtol=1e-3, atol=1e-4)


def test_kernels_that_are_called_from_several_threads_repeat_exactly(three_threads):
    alone = outputs_and_gradients(900, 700, 0.02)
    with ThreadPoolExecutor(3) as pool:
        for together in pool.map(lambda _: outputs_and_gradients(900, 700, 0.02), range(6)):
            torch.testing.assert_close(together, alone, rtol=0, atol=0)


def test_no_kernel_starts_a_threading_layer_of_numba(three_threads):
    outputs_and_gradients(50, 40, 0.1)
    with pytest.raises(ValueError, match="not initialized"):
        numba.threading_layer()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_equals_the_cpu():
    edges = Edges.from_matrix(sparse.csr_array(np.random.default_rng(0).random((50, 40)) < 0.1))
    inputs = [torch.randn(shape) for shape in ((40, 12), (50, 12), (3, 4))]
    on_cuda = attend(edges, *(x.cuda() for x in inputs))
    torch.testing.assert_close(on_cuda.cpu(), attend(edges, *inputs), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("devices", [{"cpu"}, set()], ids=["compiled", "plain"])
def test_bfloat16_nodes_stay_so_and_are_summed_in_float32(devices, monkeypatch):
    monkeypatch.setattr(ops, "FUSED_DEVICES", devices)
    edges = Edges(np.int32([0, 1000]), np.zeros(1000, np.int32), 1)
    x = torch.ones(1, 12, dtype=torch.bfloat16, requires_grad=True)
    total = ops.aggregate(edges, x)
    total.sum().backward()
    # Added up in bfloat16, ones would stop at 256.
    torch.testing.assert_close(total, torch.full_like(x, 1000), rtol=0, atol=0)
    torch.testing.assert_close(x.grad, torch.full_like(x, 1000), rtol=0, atol=0)


def test_kernels_round_to_bfloat16_as_torch_does():
    x, base = torch.randn(2, 500, 12, generator=torch.manual_seed(0)).bfloat16()
    x[0, :3] = torch.tensor([np.nan, np.inf, -np.inf])
    total = ops.aggregate(Edges.one_each(np.arange(500), 500), x, base=base)
    torch.testing.assert_close(total, x + base, rtol=0, atol=0, equal_nan=True)


def test_a_group_without_weights_is_refused():
    gain = torch.ones(2, 12)
    with pytest.raises(ValueError, match="one of 2 groups"):
        ops.norm_and_activate(torch.zeros(1, 12), gain, gain, np.int32([2]), 0.1)


def test_softmax_survives_huge_scores():
    edges = Edges(np.int32([0, 2, 3]), np.int32([0, 1, 0]), 2)
    weights = ops.softmax(edges, torch.tensor([[1e4], [-1e4], [-1e4]]))
    assert weights[:, 0].tolist() == pytest.approx([1, 0, 1])


def test_a_tensor_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="5 rows"):
        ops.aggregate(Edges.one_each(np.array([4]), 5), torch.zeros(2, 3))
