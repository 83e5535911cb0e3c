"""The errors that a network may train on."""

from torch import Tensor

from citebench.kit.settings import Loss


def errors(loss: Loss, logs: Tensor, labels: Tensor) -> Tensor:
    """The squared or absolute error of each of the predicted `logs`, as the `loss` says.

    The result has the shape of the `labels`. Absolute error aims at the median, as MALE does.
    """
    differences = logs - labels
    return differences.square() if loss == "squared" else differences.abs()
