"""A training step and inference of the sequence and cold-start models, at their default sizes."""

import numpy as np
import pytest

import citebench
from citebench.kit.text import MINILM
from citebench.kit.training import make_optimizer, take_step
from citebench.registry import find, load
from citebench.tasks import Options

# A small checkpoint stands in for SPECTER, so that the suite needs no large download.
MODELS = {
    "gcn-lstm": ("sequence", {}),
    "ba-cite": ("cold-start", {}),
    "specter": ("impact", {"checkpoint": MINILM}),
}


@pytest.mark.parametrize("phase", ["training step", "inference"])
@pytest.mark.parametrize("name", MODELS)
def test_model(measure, corpus, name, phase):
    task_name, settings = MODELS[name]
    training = load(find("task", task_name, citebench.list().tasks))(corpus, Options()).training()
    model_type = load(citebench.list().model(task_name, name))
    model = model_type(model_type.Settings.parse(settings))
    objective = model.objective(training)
    optimizer = make_optimizer(model.network, model.settings)

    def step():
        take_step(
            model.network,
            optimizer,
            objective.batch(0, np.random.default_rng(0)),
            objective.loss,
            5,
        )
        return optimizer.state

    # Inference is timed on the validation targets.
    assert measure(step if phase == "training step" else objective.error, f"{name} {phase}")
