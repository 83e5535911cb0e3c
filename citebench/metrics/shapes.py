"""The one check that a metric's arguments belong together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citebench.errors import CallError


def aligned(first: ArrayLike, *others: ArrayLike) -> list[NDArray[Any]]:
    """The `first` and the `others` as arrays of one shape. A single number stands for all targets.

    numpy would pair each value of a row with each value of a column, and a score would be wrong.
    """
    arrays = [np.asarray(first)]
    shape = arrays[0].shape
    for other in map(np.asarray, others):
        if other.ndim and other.shape != shape:
            raise CallError(
                f"A metric needs one value for each target, but got the shapes {shape} and "
                f"{other.shape}."
            )
        arrays.append(other if other.ndim else np.full(shape, other))
    return arrays
