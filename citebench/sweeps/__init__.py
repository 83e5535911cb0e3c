"""Many runs from one TOML file, and searches for settings, here or on a Dask cluster."""

from citebench.sweeps.runner import sweep
from citebench.sweeps.summary import Summary
from citebench.sweeps.tuning import tune

__all__ = ["Summary", "sweep", "tune"]
