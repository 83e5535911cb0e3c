"""Memory over 500 training steps, each on a batch with shapes that no earlier step had.

Run one case to a process (`-k`), since oneDNN and the allocator keep their state.
"""

import numpy as np
import psutil
import pytest
import torch

from benchmarks.conftest import SIZES, simulated
from citebench.kit import dense
from citebench.kit.devices import autocast, has_bfloat16
from citebench.kit.memory import reusing_memory
from citebench.kit.training import make_optimizer, take_step
from citebench_h2cgl.model import H2cgl
from tests.literal.compare import Pair

STEPS = 500
SETTLING_STEPS = 100
TARGETS = 2
# Later batches may be larger than any of the first, and the allocator keeps the room for them.
MOST_GROWTH = 1.15


@pytest.mark.parametrize("products", ["torch", "onednn", "bfloat16"])
def test_memory_is_flat(benchmark, monkeypatch, products):
    precision = "bfloat16" if products == "bfloat16" else "float32"
    if precision == "bfloat16" and not has_bfloat16(torch.device("cpu")):
        pytest.skip("this CPU has no bfloat16")
    monkeypatch.setattr(dense, "prefers_onednn", lambda: products == "onednn")
    monkeypatch.setattr(dense, "_LEAST_MULTIPLICATIONS", 1)
    corpus, rng = simulated(SIZES["small"], seed=7), np.random.default_rng(0)
    pair = Pair(H2cgl, {"width": 128, "layers": 2, "first_hop": 10}, corpus, 16)
    optimizer = make_optimizer(pair.network, pair.settings)
    megabytes = []

    def loss(part):
        with autocast(pair.model.device, precision):
            return pair.model.loss(part)

    @reusing_memory()
    def train():
        for _ in range(STEPS):
            parts = pair.parts(rng.choice(len(corpus), TARGETS, replace=False), rng)
            take_step(pair.network, optimizer, parts, loss, pair.settings.clip_norm)
            megabytes.append(psutil.Process().memory_info().rss // 2**20)

    benchmark.group = "500 fresh steps"
    benchmark.pedantic(train)
    benchmark.extra_info["megabytes"] = megabytes[SETTLING_STEPS - 1 :: SETTLING_STEPS]
    assert max(megabytes) < MOST_GROWTH * max(megabytes[:SETTLING_STEPS])
