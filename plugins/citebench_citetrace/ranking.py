"""A linear score, fitted so that a softmax over a paper's references falls on its sources."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from citebench import Floats, Ints


def log_softmax(scores: Floats, papers: Ints) -> Floats:
    """The log of a softmax of the `scores` within each of their `papers`. Shape: (references,)."""
    highest = np.full(papers.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, papers, scores)
    lowered = scores - highest[papers]
    return lowered - np.log(np.bincount(papers, np.exp(lowered))[papers])


def fit_ranking(
    features: Floats, labels: NDArray[np.bool_], papers: Ints, penalty: float
) -> Floats:
    """Fit the score. Each paper weighs the same, as in MAP.

    Parameters
    ----------
    features
        Shape: (references, features).
    labels, papers
        Whether each reference is a source, and the number of its paper. Shape: (references,).
    penalty
        On the sum of the squared weights.

    Returns
    -------
    The weights. Shape: (features,).
    """
    sources = np.bincount(papers, labels)[papers]
    wanted = labels / np.maximum(sources, 1)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(features @ weights, papers)
        loss = penalty * weights @ weights - wanted @ logs
        gradient = features.T @ (np.exp(logs) * (sources > 0) - wanted) + 2 * penalty * weights
        return float(loss), gradient

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
