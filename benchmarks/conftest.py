from functools import cache

import pytest

import citebench
from tests.conftest import isolated, mirror, real_data  # noqa: F401

SIZES = {"small": 3_000, "large": 30_000}
simulated = cache(citebench.simulate)


@pytest.fixture(params=SIZES)
def corpus(request):
    return simulated(SIZES[request.param], seed=7)


@pytest.fixture
def measure(benchmark):
    """Times a function: one round to warm up, then three."""

    def run(function, group):
        benchmark.group = group
        return benchmark.pedantic(function, rounds=3, warmup_rounds=1)

    return run
