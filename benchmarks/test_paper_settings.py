"""Our side of the comparison with the authors' code, on hepth and in float32.

The networks and batch sizes are the papers'. Peak memory is the process's, so it means something
only for a benchmark that runs alone (`-k`).
"""

import numpy as np
import pytest

import citebench
from citebench import Context, Examples
from citebench.kit.graph.timeline import Timeline
from citebench.kit.memory import reusing_memory
from citebench.kit.training import make_optimizer, take_step
from citebench.registry import load
from citebench.runs.environment import peak_memory_mb
from tests.literal.compare import set_up

TEXT_WIDTHS = {"dppdcc": 384, "h2cgl": 300}


@pytest.mark.parametrize(
    ("phase", "year"), [("prepare", 1996), ("prepare", 1999), ("train", 1996), ("infer", 1999)]
)
@pytest.mark.parametrize("name", TEXT_WIDTHS)
def test_paper_settings(benchmark, real_data, name, phase, year):
    model_type = load(citebench.list().model("impact", name))
    settings = model_type.Settings.parse({"preset": "paper", "precision": "float32"})
    model = model_type(settings, Context(device="cpu"))
    corpus, size = citebench.open_dataset("hepth").corpus, model.settings.batch_size
    cut, rng = corpus.cut(year), np.random.default_rng(0)
    rows = rng.permutation(len(cut))[: 3 * size]
    examples = Examples(cut, rows, 3, corpus.citation_counts(year + 1, year + 3)[rows])
    source = Timeline(cut, rng.standard_normal((len(cut), TEXT_WIDTHS[name]), np.float32) / 20)
    set_up(model, source, examples, TEXT_WIDTHS[name])
    optimizer = make_optimizer(model.network, model.settings)

    def loss(part):
        return model.loss(part) * len(part.chosen) / size

    def batch(number):
        augment = phase == "train" or (phase, name, year) == ("prepare", "h2cgl", 1996)
        chosen = np.arange(number * size, (number + 1) * size)
        parts = model.make_parts(source, examples, chosen, rng if augment else None)
        if phase == "train":
            take_step(model.network, optimizer, parts, loss, settings.clip_norm)
        elif phase == "infer":
            assert len(model.infer(parts)["prediction"]) == size

    benchmark.group = f"paper settings, two batches of {name}"
    with reusing_memory():  # as in `fit` and `predict`
        batch(0)
        benchmark.pedantic(lambda: (batch(1), batch(2)), rounds=3)
    benchmark.extra_info.update(targets=2 * size, peak_memory_mb=peak_memory_mb())
