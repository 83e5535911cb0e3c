"""Errors of predicted citation counts, on the log scale."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def log_counts(counts: ArrayLike) -> NDArray[np.float64]:
    """`ln(1 + max(0, count))`."""
    return np.log1p(np.maximum(np.asarray(counts, np.float64), 0))


def male(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """Mean absolute logarithmic error."""
    errors = log_counts(truth) - log_counts(prediction)
    return float(np.abs(errors).mean()) if errors.size else None


def rmsle(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """Root mean squared logarithmic error."""
    errors = log_counts(truth) - log_counts(prediction)
    return float(np.sqrt(np.square(errors).mean())) if errors.size else None


def log_r2(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """R² on the log scale, against the truth's own mean. Undefined for a constant truth."""
    logs = log_counts(truth)
    if not logs.size or np.ptp(logs) == 0:
        return None
    return float(1 - np.square(logs - log_counts(prediction)).mean() / logs.var())
