"""Errors of predicted citation counts, on the log scale."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citebench.metrics.shapes import aligned


def log_counts(counts: ArrayLike) -> NDArray[np.float64]:
    """`ln(1 + max(0, count))` for each of the `counts`, in their shape."""
    values = np.asarray(counts)
    if values.dtype.kind == "i" and (largest := values.max(initial=0)) < values.size:
        # True counts take few values, and looking a logarithm up is much faster than taking it.
        return np.log1p(np.arange(int(largest) + 1))[np.maximum(values, 0)]
    return np.log1p(np.maximum(values.astype(np.float64, copy=False), 0))


def absolute_log_errors(truth: ArrayLike, prediction: ArrayLike) -> NDArray[np.float64]:
    """How far each `prediction` is from its `truth` on the log scale, in the shape of the two."""
    truth, prediction = aligned(truth, prediction)
    return np.abs(log_counts(truth) - log_counts(prediction))


def male(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """The mean absolute logarithmic error of `prediction` against `truth`."""
    errors = absolute_log_errors(truth, prediction)
    return float(errors.mean()) if errors.size else None


def rmsle(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """The root mean squared logarithmic error of `prediction` against `truth`."""
    errors = absolute_log_errors(truth, prediction)
    return float(np.sqrt(np.square(errors).mean())) if errors.size else None


def log_r2(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """The R² of `prediction` on the log scale. Undefined for a constant `truth`."""
    truth, prediction = aligned(truth, prediction)
    logs = log_counts(truth)
    if not logs.size or np.ptp(logs) == 0:
        return None
    return float(1 - np.square(logs - log_counts(prediction)).mean() / logs.var())


def coverage(truth: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> float | None:
    """The share of the `truth` that lies from its `lower` to its `upper` end, ends included."""
    true, low, high = aligned(truth, lower, upper)
    inside = (low <= true) & (true <= high)
    return float(inside.mean()) if inside.size else None


def pinball(truth: ArrayLike, quantiles: Mapping[float, ArrayLike]) -> float | None:
    """The mean pinball loss against `truth` on the log scale.

    `quantiles` has a count for each target under each level, such as 0.1.
    """
    true, *predicted = map(log_counts, aligned(truth, *quantiles.values()))
    errors = {level: true - logs for level, logs in zip(quantiles, predicted, strict=True)}
    losses = np.array(
        [np.maximum(level * error, (level - 1) * error) for level, error in errors.items()]
    )
    return float(losses.mean()) if losses.size else None
