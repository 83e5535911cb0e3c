import pytest
import torch

from citebench.kit import dense
from citebench.kit.devices import autocast

needs_onednn = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
ONEDNN_NODE = "_OneDnnLinearBackward"


@pytest.fixture(params=[False, pytest.param(True, marks=needs_onednn)], ids=["torch", "onednn"])
def onednn(request, monkeypatch):
    """Sends products of any size down one of the two paths."""
    monkeypatch.setattr(dense, "prefers_onednn", lambda: request.param)
    monkeypatch.setattr(dense, "_LEAST_WIDTH", 1)
    monkeypatch.setattr(dense, "_LEAST_MULTIPLICATIONS", 1)
    return request.param


def random_tensors(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator, requires_grad=True) for shape in shapes]


def assert_same_with_gradients(ours, expected, inputs):
    torch.testing.assert_close(ours, expected)
    gradients = [torch.autograd.grad(out.sin().sum(), inputs) for out in (ours, expected)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("rows", [(7,), (3, 4)])
def test_linear_is_the_product_plus_the_bias(onednn, rows):
    x, weight, bias = inputs = random_tensors((*rows, 5), (6, 5), (6,))
    out = dense.linear(x, weight, bias)
    assert (out.grad_fn.name() == ONEDNN_NODE) == onednn
    assert_same_with_gradients(out.relu_(), (x @ weight.T + bias).relu(), inputs)


def test_linear_takes_slices_of_columns(onednn):
    x, weight = inputs = random_tensors((7, 9), (6, 9))
    out = dense.linear(x[:, 2:7], weight[:, :5])
    assert_same_with_gradients(out, x[:, 2:7] @ weight[:, :5].T, inputs)


def test_add_linear_accumulates_in_place(onednn):
    start, x, weight = inputs = random_tensors((7, 6), (7, 5), (6, 5))
    total = start.clone()
    dense.add_linear(total, x, weight)
    assert_same_with_gradients(total, start + x @ weight.T, inputs)


def test_the_layer_follows_autocast(onednn):
    with autocast(torch.device("cpu"), "bfloat16"):
        assert dense.Linear(5, 6)(torch.ones(7, 5)).dtype == torch.bfloat16


@needs_onednn
@pytest.mark.parametrize(
    ("rows", "width", "expected"), [(1024, 256, True), (1023, 256, False), (20_000, 64, False)]
)
def test_only_large_wide_products_go_through_onednn(monkeypatch, rows, width, expected):
    monkeypatch.setattr(dense, "prefers_onednn", lambda: True)
    out = dense.Linear(width, width)(torch.ones(rows, width))
    assert (out.grad_fn.name() == ONEDNN_NODE) == expected


@needs_onednn
@pytest.mark.parametrize(
    ("name", "avx512", "expected"),
    [("AMD EPYC 9B45", True, True), ("AMD EPYC", False, False), ("Intel Xeon 8481C", True, False)],
)
def test_onednn_is_for_amd_with_avx512(monkeypatch, name, avx512, expected):
    capabilities = {"cpu_name": name, "avx512_f": avx512}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert dense.prefers_onednn.__wrapped__() == expected
