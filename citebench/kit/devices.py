"""Which device and precision a network runs on."""

from contextlib import AbstractContextManager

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


def autocast(device: torch.device, precision: str) -> AbstractContextManager[object]:
    """Within it, matrix products run at `precision`. Weights stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16")
