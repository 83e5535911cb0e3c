"""Turns medians into means, which add up: `a·m + b·√m + c` of a median `m`."""

import numpy as np

from citebench.data.corpus import Floats, Ints

_ROUNDS = 300
_LEAST_DIVISOR = 1e-12


def fit_mean_weights(medians: Floats, labels: Ints) -> list[list[float]]:
    """The weights a, b and c of each step, from `medians` and `labels` of shape (papers, steps)."""
    return [_fit_step(*step).tolist() for step in zip(medians.T, labels.T, strict=True)]


def means_of(medians: Floats, weights: list[list[float]]) -> Floats:
    """The means that the `weights` give for `medians`, both of shape (papers, steps)."""
    steps = [_basis(step) @ own for step, own in zip(medians.T, weights, strict=True)]
    # A step counts the citations of the earlier ones too.
    return np.maximum.accumulate(np.column_stack(steps), axis=1)


def _basis(medians: Floats) -> Floats:
    return np.column_stack([medians, np.sqrt(medians), np.ones(len(medians))])


def _fit_step(medians: Floats, labels: Ints) -> Floats:
    """A Poisson regression by EM, with no link and no weight below 0.

    Each round keeps the fitted total equal to the true one.
    """
    # One imagined paper that met its forecast settles what a cut without citations cannot.
    basis = _basis(np.append(medians, 1.0))
    labels = np.append(labels, 1)
    sums = np.maximum(basis.sum(axis=0), _LEAST_DIVISOR)
    weights = np.ones(basis.shape[1])
    for _ in range(_ROUNDS):
        ratios = labels / np.maximum(basis @ weights, _LEAST_DIVISOR)
        weights *= basis.T @ ratios / sums
    return weights
