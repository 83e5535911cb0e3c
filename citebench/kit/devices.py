"""Which device and precision a network runs on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from citebench.errors import CitebenchError
from citebench.kit.memory import cap_kernel_caches

# Below this width the products are too small to repay the conversions.
_BFLOAT16_WIDTH = 128


def choose_device(name: str) -> torch.device:
    """The device of this `name`. `auto` is CUDA where there is one; no other is ever replaced."""
    cap_kernel_caches()  # every network comes here before its first product
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise CitebenchError(
            f"The device {name!r} is not available: torch sees {count} CUDA devices."
        )
    return device


def choose_precision(name: str, width: int, device: torch.device) -> str:
    """The precision of this `name`. For `auto`, the faster for products of `width` on `device`."""
    if name != "auto":
        return name
    return "bfloat16" if width >= _BFLOAT16_WIDTH and has_bfloat16(device) else "float32"


def has_bfloat16(device: torch.device) -> bool:
    """Whether the `device` multiplies in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def on_device(inputs: Any, device: torch.device) -> Any:
    """`inputs` on `device`: tensors and graphs, alone or in lists, tuples and dicts.

    An array becomes a tensor, of float32 if it holds floats. Anything else stays as it is.
    """
    if isinstance(inputs, np.ndarray):
        dtype = torch.float32 if inputs.dtype.kind == "f" else None
        return torch.tensor(np.ascontiguousarray(inputs), dtype=dtype, device=device)
    if hasattr(inputs, "to"):
        return inputs.to(device)
    if type(inputs) in (list, tuple):
        return type(inputs)(on_device(item, device) for item in inputs)
    if isinstance(inputs, dict):
        return {name: on_device(item, device) for name, item in inputs.items()}
    return inputs


@contextmanager
def autocast(device: torch.device, precision: str) -> Iterator[None]:
    """Within it, matrix products on `device` run at `precision`. Weights stay in float32."""
    # The fused path of torch's Transformer layers overlooks autocast on a CPU, and then fails on
    # mixed types.
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(fused and precision == "float32")
    try:
        with torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            yield
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)
