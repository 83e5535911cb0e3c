"""Dense products, through the library that is the faster on this hardware.

torch multiplies float32 with MKL, which leaves AVX-512 unused on AMD's CPUs. There, large products
go through oneDNN, which torch also ships. Everywhere else these functions are torch's own.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import Function

# oneDNN compiles a kernel for each new shape, which only a product of this size repays.
_LEAST_WIDTH = 128
_LEAST_MULTIPLICATIONS = 2**26


@cache
def prefers_onednn() -> bool:
    """Whether this is an AMD CPU with AVX-512. No timing decides it, so runs repeat."""
    capabilities = torch.cpu.get_capabilities()
    is_amd = "AMD" in capabilities.get("cpu_name", "")
    return is_amd and bool(capabilities.get("avx512_f")) and torch.backends.mkldnn.is_available()


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias`, like torch's function of this name."""
    if not suits_onednn(x, weight):
        return nn.functional.linear(x, weight, bias)
    out: Tensor = _OneDnnLinear.apply(x, weight, bias)
    return out


def add_linear(total: Tensor, x: Tensor, weight: Tensor) -> Tensor:
    """Add `x @ weight.T` to the matrix `total` in place, at its precision, and return it."""
    if suits_onednn(x, weight):
        return total.add_(linear(x, weight))
    return total.addmm_(x.to(total.dtype), weight.T.to(total.dtype))


class Linear(nn.Linear):
    """torch's layer, with the same weights and the same start, on `linear`."""

    def forward(self, x: Tensor) -> Tensor:
        """The map of the last axis of `x`."""
        return linear(x, self.weight, self.bias)


def suits_onednn(x: Tensor, weight: Tensor) -> bool:
    """Whether the product of `x` and `weight` goes through oneDNN."""
    return (
        prefers_onednn()
        and min(weight.shape) >= _LEAST_WIDTH
        and x.numel() * len(weight) >= _LEAST_MULTIPLICATIONS
        and x.is_cpu
        and x.dtype == weight.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
    )


class _OneDnnLinear(Function):
    """torch has no gradient for its oneDNN product, but both are products of the same kind."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        # The result of a batch of matrices is a view, which callers could not change in place.
        return _product(x, weight, bias).detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        needs_x, needs_weight, needs_bias = ctx.needs_input_grad
        grad_rows = grad.flatten(end_dim=-2)
        return (
            _product(grad, weight.T) if needs_x else None,
            _product(grad_rows.T, x.flatten(end_dim=-2).T) if needs_weight else None,
            grad_rows.sum(0) if needs_bias else None,
        )


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    # On strides other than a matrix's or its transpose's, oneDNN falls back to a plain loop.
    if not weight.T.is_contiguous():
        weight = weight.contiguous()
    out: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return out
