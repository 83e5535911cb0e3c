"""The seven estimators of the eddy dissipation rate (Oude Nijhuis et al., 2016), at a spacing of 1."""

from collections import defaultdict
from math import ceil, gamma, pi, sin

import numpy as np

from citebench import Floats

NAMES = (
    "variance",
    "spectrum",
    "second_order",
    "third_order",
    "periodic_spectrum",
    "periodic_second_order",
    "periodic_third_order",
)
# Kolmogorov's longitudinal constants.
_C = 27 / 55
_C2 = _C * pi / (gamma(5 / 3) * sin(pi / 3))
_C3 = -4 / 5


def dissipation_rates(sequences: list[Floats]) -> Floats:
    """A row of the estimators, in the order of `NAMES`, for each sequence of five or more values."""
    by_length, rates = defaultdict(list), np.empty((len(sequences), len(NAMES)))
    for row, sequence in enumerate(sequences):
        by_length[len(sequence)].append(row)
    for rows in by_length.values():
        rates[rows] = _of_one_length(np.array([sequences[row] for row in rows]))
    return rates


def _of_one_length(series: Floats) -> Floats:
    size = series.shape[1]
    last = (size - 1) // 2  # leaves out the Nyquist bin

    def rate(energy: Floats, low: int, high: int) -> Floats:
        """At which Kolmogorov's spectrum holds this energy in these bins."""
        edges = (np.array([low - 0.5, high + 0.5]) * 2 * pi / size) ** (-2 / 3)
        return (energy / (1.5 * _C * (edges[0] - edges[1]))) ** 1.5

    def from_spectrum(power: Floats) -> Floats:
        bands = [
            (low, min(low + ceil(last / 3) - 1, last)) for low in range(1, last + 1, ceil(last / 3))
        ]
        return _cube_root_mean(
            [rate(2 * power[:, low : high + 1].sum(axis=1), low, high) for low, high in bands]
        )

    def from_differences(*, periodic: bool) -> list[Floats]:
        second, third = [], []
        for lag in range(2, last + 1):
            steps = (
                series - np.roll(series, -lag, axis=1)
                if periodic
                else series[:, :-lag] - series[:, lag:]
            )
            second.append(((steps * steps).mean(axis=1) / _C2) ** 1.5 / lag)
            # A cube root would blow up the rounding error of a sum that is 0.
            third.append((steps * steps * steps).mean(axis=1).round(14) / (_C3 * lag))
        return [_cube_root_mean(second), _cube_root_mean(third)]

    covariances = np.column_stack(
        [_covariance(series[:, : size - lag], series[:, lag:]) for lag in range(size // 2 + 1)]
    )
    mirrored = covariances[:, np.minimum(np.arange(size), size - np.arange(size))]
    return np.column_stack(
        [
            rate(series.var(axis=1), 1, last),
            from_spectrum(np.abs(np.fft.rfft(mirrored).real / size)),
            *from_differences(periodic=False),
            from_spectrum(np.abs(np.fft.rfft(series) / size) ** 2),
            *from_differences(periodic=True),
        ]
    )


def _covariance(first: Floats, second: Floats) -> Floats:
    return (first * second).mean(axis=1) - first.mean(axis=1) * second.mean(axis=1)


def _cube_root_mean(values: list[Floats]) -> Floats:
    return np.cbrt(values).mean(axis=0) ** 3
