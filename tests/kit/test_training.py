import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
import torch

import citebench
from citebench import Context, ModelError
from citebench.kit import training
from citebench.kit.training import Objective, TrainingSettings, built_ahead, train
from citebench.model import Notes


def fit_line(errors=None, stop_at=None, workdir=None, target=3.0, **settings):
    torch.manual_seed(0)
    network, notes, seen = (
        torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(4, 1)),
        Notes(),
        [],
    )

    def batch(step, rng):
        if step == stop_at:
            raise KeyboardInterrupt
        return [torch.tensor(rng.normal(size=(8, 4)), dtype=torch.float32) for _ in range(2)]

    def error():
        seen.append(network[1].bias.item())
        return errors[len(seen) - 1] if errors else abs(seen[-1] - target)

    objective = Objective(5, batch, lambda x: (network(x) - target).square().mean() / 2, error)
    train(
        network,
        objective,
        TrainingSettings(learning_rate=0.2, **settings),
        Context(workdir=workdir),
        notes,
    )
    return network, notes, seen


def test_it_stops_early_and_keeps_the_best_weights():
    network, notes, seen = fit_line([5, 3, 4, 3, 1], validations=None, patience=2)
    assert (notes.details["steps"], notes.details["best_step"]) == (20, 10)
    assert network[1].bias.item() == seen[1]


@pytest.mark.parametrize("stop_at", [2, 17, 49])
def test_a_resumed_training_equals_an_unbroken_one(tmp_path, monkeypatch, stop_at):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fit_line(stop_at=stop_at, workdir=tmp_path)
    (resumed, notes, _), (unbroken, _, _) = fit_line(workdir=tmp_path), fit_line()
    assert (notes.details["resumed_at_step"], notes.earlier_seconds > 0) == (stop_at, True)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert unbroken[1].bias.item() == pytest.approx(3, abs=0.2)


def test_divergence_is_an_error():
    with pytest.raises(ModelError, match="diverged"):
        fit_line(target=float("inf"))


@pytest.mark.parametrize("count", [0, 1, 5])
def test_batches_built_ahead_keep_their_order(count):
    assert list(built_ahead(str, range(2, 2 + count), torch.device("cuda"))) == [
        str(n) for n in range(2, 2 + count)
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_same_command_resumes_after_ctrl_c_or_a_kill(tmp_path, stop):
    settings = {"max_steps": 20, "width": 8, "snapshots": 2, "batch_size": 8, "validations": 2}
    line = [
        "run",
        "--task",
        "impact",
        "--model",
        "dppdcc",
        "--device",
        "cpu",
        "--max-targets",
        "100",
    ]
    line += [f"--set={name}={value}" for name, value in settings.items()]
    program = "from citebench.kit import training; training.CHECKPOINT_SECONDS = 0; import citebench.__main__"
    with subprocess.Popen(
        [sys.executable, "-c", program, *line], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not list(
            tmp_path.glob("cache/runs/*/checkpoint.safetensors")
        ):
            time.sleep(0.005)
        os.kill(process.pid, getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, Path("results").exists()) == (
        130 if stop == "SIGINT" else -9,
        False,
    )

    arguments = {"settings": settings, "device": "cpu", "max_targets": 100}
    resumed, unbroken = (citebench.run("impact", "dppdcc", **arguments, out=out) for out in "ab")
    assert resumed.details["resumed_at_step"] > 0
    assert "resumed_at_step" not in unbroken.details
    assert pl.read_parquet(resumed.predictions).equals(pl.read_parquet(unbroken.predictions))
