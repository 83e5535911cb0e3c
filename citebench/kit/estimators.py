"""scikit-learn's estimators on disk, without pickles.

skops opens only the types that it is told to trust. By default those are the estimators themselves,
but not all the parts that fitted ones hold.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

from citebench.errors import CitebenchError, ModelError, first_few

# What these modules of scikit-learn define only computes: it opens no file and starts nothing.
_TRUSTED_MODULES = frozenset(
    f"sklearn.{module}"
    for module in (
        "_loss.link",
        "_loss.loss",
        "calibration",
        "cluster._bisect_k_means",
        "cluster._kmeans",
        "compose._column_transformer",
        "ensemble._hist_gradient_boosting.predictor",
        "feature_selection._mutual_info",
        "feature_selection._univariate_selection",
        "gaussian_process._gpc",
        "gaussian_process.kernels",
        "metrics._classification",
        "metrics._dist_metrics",
        "metrics._ranking",
        "metrics._regression",
        "metrics._scorer",
        "model_selection._split",
        "multiclass",
        "neighbors._ball_tree",
        "neighbors._kd_tree",
        "neural_network._stochastic_optimizers",
        "tree._tree",
        "utils._bunch",
    )
)
_TRUSTED_NAMES = frozenset(
    {
        "functools.partial",  # skops checks the function inside it as well
        "numpy.dtype",
        "numpy.mean",
        "scipy._lib.array_api_compat.numpy._aliases.asarray",
        "scipy.interpolate._bsplines.BSpline",
        "scipy.sparse._csr.csr_matrix",
        "sklearn.utils.validation.check_array",
    }
)


def write_estimators(estimators: object, path: Path) -> None:
    """Store at `path` scikit-learn's `estimators`, and arrays, alone or in lists and dicts.

    What could not be opened again is refused now.
    """
    import skops.io  # slow to import, and only saving needs it

    try:
        content = skops.io.dumps(estimators)
        _opened(content)
    except (TypeError, AttributeError, CitebenchError) as error:
        raise ModelError(
            f"The model cannot be saved: {str(error).rstrip('.')}. "
            "Keep only scikit-learn's own estimators, arrays and plain values."
        ) from error
    path.write_bytes(content)


def read_estimators(path: Path) -> Any:
    """What `write_estimators` stored at `path`. A file that names other code is refused."""
    return _opened(path.read_bytes())


def _opened(content: bytes) -> Any:
    import skops.io

    names = skops.io.get_untrusted_types(data=content)
    if refused := [name for name in names if not _is_trusted(name)]:
        raise CitebenchError(
            f"A saved model may not hold {first_few(refused)}, since a file must never choose "
            "code to run."
        )
    return skops.io.loads(content, trusted=names)


def _is_trusted(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    if module not in _TRUSTED_MODULES:
        return name in _TRUSTED_NAMES
    # What the module only imports could be anything.
    found = getattr(import_module(module), attribute, None)
    return getattr(found, "__module__", None) == module
