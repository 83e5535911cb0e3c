"""Seven estimators of the eddy dissipation rate (Oude Nijhuis et al., 2016), at a spacing of 1."""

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
_BANDS = 3
_SHORTEST_LAG = 2
# A cube root would blow up the rounding error of a sum that is 0.
_EXACT_DECIMALS = 14


def dissipation_rates(sequences: list[Floats]) -> Floats:
    """The estimators, in the order of `NAMES`, for `sequences` of five or more values.

    Shape: (sequences, 7).
    """
    rows_by_length = defaultdict(list)
    for row, sequence in enumerate(sequences):
        rows_by_length[len(sequence)].append(row)
    rates = np.empty((len(sequences), len(NAMES)))
    for rows in rows_by_length.values():
        rates[rows] = _of_one_length(np.array([sequences[row] for row in rows]))
    return rates


def _of_one_length(series: Floats) -> Floats:
    size = series.shape[1]
    periodic_power = np.abs(np.fft.rfft(series) / size) ** 2
    estimates = [
        _from_energy(series.var(axis=1), 1, _last_bin(size), size),
        _from_spectrum(_power_from_covariances(series), size),
        *_from_structure_functions(series, periodic=False),
        _from_spectrum(periodic_power, size),
        *_from_structure_functions(series, periodic=True),
    ]
    return np.column_stack(estimates)


def _last_bin(size: int) -> int:
    """The highest frequency below Nyquist's."""
    return (size - 1) // 2


def _from_energy(energy: Floats, first_bin: int, last_bin: int, size: int) -> Floats:
    """The rate at which Kolmogorov's C rate^(2/3) k^(-5/3) puts this energy in these bins."""
    wavenumbers = np.array([first_bin - 1 / 2, last_bin + 1 / 2]) * 2 * pi / size
    lower, upper = wavenumbers ** (-2 / 3)
    return (energy / (3 / 2 * _C * (lower - upper))) ** (3 / 2)


def _from_spectrum(power: Floats, size: int) -> Floats:
    highest = _last_bin(size)
    band_width = ceil(highest / _BANDS)
    rates = []
    for first in range(1, highest + 1, band_width):
        last = min(first + band_width - 1, highest)
        # The negative frequencies hold as much again.
        energy = 2 * power[:, first : last + 1].sum(axis=1)
        rates.append(_from_energy(energy, first, last, size))
    return _cube_root_mean(rates)


def _from_structure_functions(series: Floats, *, periodic: bool) -> tuple[Floats, Floats]:
    """The rates from the mean square, and from the mean cube, of the differences at each lag."""
    second_order, third_order = [], []
    for lag in range(_SHORTEST_LAG, _last_bin(series.shape[1]) + 1):
        steps = series - np.roll(series, -lag, axis=1)
        if not periodic:
            steps = steps[:, :-lag]
        squares = steps * steps
        second_order.append((squares.mean(axis=1) / _C2) ** (3 / 2) / lag)
        third_order.append((squares * steps).mean(axis=1).round(_EXACT_DECIMALS) / (_C3 * lag))
    return _cube_root_mean(second_order), _cube_root_mean(third_order)


def _power_from_covariances(series: Floats) -> Floats:
    """The power spectrum of series that are not taken to repeat."""
    size = series.shape[1]
    covariances = np.column_stack(
        [_covariance(series[:, : size - lag], series[:, lag:]) for lag in range(size // 2 + 1)]
    )
    mirrored = covariances[:, np.minimum(np.arange(size), size - np.arange(size))]
    return np.abs(np.fft.rfft(mirrored).real / size)


def _covariance(first: Floats, second: Floats) -> Floats:
    return (first * second).mean(axis=1) - first.mean(axis=1) * second.mean(axis=1)


def _cube_root_mean(values: list[Floats]) -> Floats:
    return np.cbrt(values).mean(axis=0) ** 3
