"""Ranking metrics. Each treats tied scores as one block, so none depends on row order."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citebench.metrics.shapes import aligned


def _tie_blocks(scores: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each item's block of equal scores, numbered from the highest, and the blocks' sizes."""
    # `np.unique` does the same, but takes three times as long on one paper's references.
    negated = -np.asarray(scores, np.float64)
    order = negated.argsort()
    ordered = negated[order]
    block = np.zeros(len(order), np.intp)
    block[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return block, np.bincount(block)


def _mean_ranks(scores: ArrayLike) -> NDArray[np.float64]:
    block, sizes = _tie_blocks(scores)
    return (sizes.cumsum() - sizes / 2)[block]


def spearman(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """Rank correlation: undefined for a constant `truth`, and 0 for a constant `prediction`."""
    truth, prediction = aligned(truth, prediction)
    true_ranks = _mean_ranks(truth)
    if not true_ranks.size or np.ptp(true_ranks) == 0:
        return None
    predicted_ranks = _mean_ranks(prediction)
    if np.ptp(predicted_ranks) == 0:
        return 0.0
    true, predicted = true_ranks - true_ranks.mean(), predicted_ranks - predicted_ranks.mean()
    return float(true @ predicted / np.sqrt((true @ true) * (predicted @ predicted)))


def ndcg(truth: ArrayLike, prediction: ArrayLike, k: int) -> float | None:
    """The NDCG of the `k` highest of `prediction`, averaged over all orders of ties.

    The gain is the raw `truth`. Undefined without any gain.
    """
    truth, prediction = aligned(truth, prediction)
    gains = np.asarray(truth, np.float64)
    if not gains.any():
        return None
    block, sizes = _tie_blocks(prediction)
    ranked = np.repeat(np.bincount(block, gains) / sizes, sizes)[:k]
    discount = 1 / np.log2(np.arange(len(ranked)) + 2)
    return float(ranked @ discount / (np.sort(gains)[::-1][:k] @ discount))


def average_precision(truth: ArrayLike, prediction: ArrayLike) -> float | None:
    """The average precision of the scores in `prediction`, where `truth` is 1 for a positive.

    Tied scores form one threshold. Undefined without a positive. MAP is
    `mean_over_groups(average_precision, ...)`.
    """
    truth, prediction = aligned(truth, prediction)
    positive = np.asarray(truth, np.float64)
    if not positive.any():
        return None
    block, sizes = _tie_blocks(prediction)
    hits = np.bincount(block, positive)
    return float(hits @ (hits.cumsum() / sizes.cumsum()) / hits.sum())


def mean_over_groups(
    metric: Callable[[ArrayLike, ArrayLike], float | None],
    truth: ArrayLike,
    prediction: ArrayLike,
    groups: ArrayLike,
) -> float | None:
    """The plain mean of `metric(truth, prediction)` over the groups in which it is defined.

    `groups` has the group of each target.
    """
    truth, prediction, groups = aligned(truth, prediction, groups)
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    values = [metric(truth[rows], prediction[rows]) for rows in np.split(order, starts[1:])]
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
