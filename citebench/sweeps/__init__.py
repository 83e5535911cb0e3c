"""Many runs from one TOML file, on this machine or on a Dask cluster."""

from citebench.sweeps.runner import Summary, sweep

__all__ = ["Summary", "sweep"]
