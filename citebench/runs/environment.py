"""The software and hardware behind a result."""

import os
import platform
import sys
from pathlib import Path
from typing import Any

from citebench import __version__

_LIBRARIES = ("numpy", "scipy", "polars", "numba", "sklearn", "torch", "torch_geometric", "transformers")


def versions() -> dict[str, str]:
    """Our version, Python's, and those of the numerical libraries that the run imported."""
    loaded = {name: str(sys.modules[name].__version__) for name in _LIBRARIES if sys.modules.get(name)}
    return {"citebench": __version__, "python": platform.python_version(), **loaded}


def hardware(device: str) -> dict[str, Any]:
    """The kind of machine, with nothing that names it or its user."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    cpu = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
    facts = {"system": platform.system(), "cpu": cpu, "cores": os.cpu_count(), "device": device}
    if torch := sys.modules.get("torch"):
        facts["threads"] = torch.get_num_threads()
        if device.startswith("cuda"):
            facts["gpu"] = torch.cuda.get_device_name(device)
    return facts


def peak_memory_mb() -> int | None:
    """The most memory that this process has held so far; unknown on Windows."""
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
