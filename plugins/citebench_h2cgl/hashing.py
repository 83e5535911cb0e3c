"""Hashes of 64 bits, for whole arrays."""

import numpy as np

from citebench import Ints

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def mix(state: Ints) -> Ints:
    """The finaliser of SplitMix64, on an unsigned `state`."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * np.uint64(factor)
    return state ^ state >> 31


def hashes(numbers: Ints) -> Ints:
    """A hash of each of some `numbers`. That of 0 is not 0, so it counts in a sum."""
    return mix(numbers.astype(np.uint64) + _GOLDEN_GAMMA)
