"""Which device and precision a network runs on."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from citebench.errors import CitebenchError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is one. A device asked for by name is never replaced."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise CitebenchError(
            f"The device {name!r} is not available: torch sees {torch.cuda.device_count()} CUDA devices."
        )
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16; emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


@contextmanager
def autocast(device: torch.device, precision: str) -> Iterator[None]:
    """Within it, matrix products run at `precision`. Weights stay in float32."""
    # The fused path of torch's Transformer layers overlooks autocast on a CPU, and then fails on mixed types.
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(fused and precision == "float32")
    try:
        with torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            yield
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)
