"""The software and hardware behind a result."""

import os
import platform
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from citebench import __version__

_LIBRARIES = (
    "numpy",
    "scipy",
    "polars",
    "numba",
    "sklearn",
    "torch",
    "torch_geometric",
    "transformers",
)


def versions() -> dict[str, str]:
    """Our version, Python's, and those of the numerical libraries that the run imported."""
    loaded = {
        name: str(sys.modules[name].__version__) for name in _LIBRARIES if sys.modules.get(name)
    }
    return {"citebench": __version__, "python": platform.python_version(), **loaded}


def hardware(device: str) -> dict[str, Any]:
    """The kind of machine, with nothing that names it or its user."""
    cpu = _linux_fact("cpuinfo", "model name") or platform.machine()
    facts = {"system": platform.system(), "cpu": cpu, "cores": os.cpu_count(), "device": device}
    if torch := sys.modules.get("torch"):
        facts["threads"] = torch.get_num_threads()
        if device.startswith("cuda"):
            facts["gpu"] = torch.cuda.get_device_name(device)
    return facts


def peak_memory_mb() -> int | None:
    """The most memory that this process has held so far; unknown on Windows."""
    # On Linux, `ru_maxrss` starts at the peak of the parent process.
    if peak := _linux_fact("self/status", "VmHWM"):
        return int(peak.split()[0]) >> 10
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )


def forget_peak_memory() -> None:
    """Measure the peak afresh from now on, where the system can."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def _linux_fact(file: str, name: str) -> str | None:
    path = Path("/proc", file)
    lines = path.read_text().splitlines() if path.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), None)
