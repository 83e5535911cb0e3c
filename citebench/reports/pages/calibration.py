"""The chart of predicted against true counts."""

import numpy as np
from numpy.typing import ArrayLike

from citebench.reports.pages.charts import Axis, Chart

_TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000)
_BIN_WIDTH = 0.35
_FEWEST_IN_A_BIN = 5


def predicted_against_true(prediction: ArrayLike, truth: ArrayLike) -> str:
    """The true counts of papers with about the same forecast: their median, and the middle 80% of them."""
    predicted, true = (
        np.log1p(np.clip(counts, 0, _TICKS[-1]))
        for counts in (np.asarray(prediction), np.asarray(truth))
    )
    bins = np.rint(predicted / _BIN_WIDTH)
    members = [bins == each for each in np.unique(bins)]
    members = [chosen for chosen in members if chosen.sum() >= _FEWEST_IN_A_BIN] or members
    places = [float(np.median(predicted[chosen])) for chosen in members]
    low, middle, high = np.array(
        [np.quantile(true[chosen], [0.1, 0.5, 0.9]) for chosen in members]
    ).T.tolist()
    shown = _TICKS[: max(3, int(np.searchsorted(np.log1p(_TICKS), max(*places, *high))) + 1)]
    ticks = {float(np.log1p(count)): f"{count:,}" for count in shown}
    chart = Chart(Axis("Predicted citations", ticks), Axis("True citations", ticks))
    chart.band(
        list(zip(places, low, strict=True)),
        list(zip(places, high, strict=True)),
        "The middle 80% of such papers",
    )
    chart.line(list(zip(places, middle, strict=True)), "Their median", colour=0)
    chart.line([(0, 0), (max(ticks), max(ticks))], "A perfect forecast", colour=7, dashed=True)
    return chart.svg()
