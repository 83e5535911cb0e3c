"""scikit-learn's estimators on disk, without pickles."""

from pathlib import Path
from typing import Any

_TRUSTED = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


def write_estimators(estimators: object, path: Path) -> None:
    """Store at `path` scikit-learn's `estimators`, and arrays, alone or in lists and dicts."""
    import skops.io  # slow to import, and only saving needs it

    skops.io.dump(estimators, path)


def read_estimators(path: Path) -> Any:
    """What `write_estimators` stored at `path`."""
    import skops.io

    return skops.io.load(path, trusted=_TRUSTED)
