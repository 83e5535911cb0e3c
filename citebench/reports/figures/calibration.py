"""The chart of predicted against true counts."""

import numpy as np
from numpy.typing import ArrayLike

from citebench.metrics import log_counts
from citebench.reports.figures.chart import GREY, Axis, Band, Chart, Line

_BIN_WIDTH = 0.35
_FEWEST_IN_A_BIN = 5
_QUANTILES = (0.1, 0.5, 0.9)
_LARGEST_COUNT = 1_000_000
_SHORTEST_AXIS = 3.0


def predicted_against_true(prediction: ArrayLike, truth: ArrayLike) -> Chart:
    """A chart of the median and the middle 80% of the `truth`, for each size of `prediction`.

    Both have a count for each paper. Papers are binned by their prediction on the log scale.
    """
    predicted = log_counts(np.minimum(prediction, _LARGEST_COUNT))
    true = log_counts(truth)
    bin_of_paper = np.rint(predicted / _BIN_WIDTH)
    bins = [bin_of_paper == number for number in np.unique(bin_of_paper)]
    bins = [papers for papers in bins if papers.sum() >= _FEWEST_IN_A_BIN] or bins

    places = np.expm1([np.median(predicted[papers]) for papers in bins]).tolist()
    quantiles = np.expm1([np.quantile(true[papers], _QUANTILES) for papers in bins])
    low, median, high = quantiles.reshape(-1, len(_QUANTILES)).T.tolist()
    diagonal = [0.0, max([_SHORTEST_AXIS, *places, *high])]
    lines = [
        Line(
            places,
            median,
            "The median of papers with about that forecast",
            band=Band(low, high, "The middle 80% of them"),
        ),
        Line(diagonal, diagonal, "A perfect forecast", colour=GREY, dashed=True),
    ]
    across = Axis("Predicted citations", "counts", from_zero=True)
    return Chart(across, Axis("True citations", "counts", from_zero=True), lines)
