import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import citebench
from citebench import CitebenchError, Context, ModelError
from citebench.kit import training
from citebench.kit.settings import ValidatedSettings
from citebench.kit.training import Objective, built_ahead, train
from citebench.model import Notes
from tests.kit.helpers import room_for

# Python installs no handler for Ctrl-C in a process that was started in the background.
PROGRAM = """
import signal
from citebench.kit import training
signal.signal(signal.SIGINT, signal.default_int_handler)
training.CHECKPOINT_SECONDS = 0
import citebench.__main__
"""


def fit_line(errors=None, stop_at=None, workdir=None, target=3.0, **settings):
    """Trains a linear map, five steps to an epoch, towards a constant."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(4, 1))
    run = SimpleNamespace(network=network, notes=Notes(), biases=[], losses=[], curves={})

    def batch(step, rng):
        if step == stop_at:
            raise KeyboardInterrupt
        return [torch.tensor(rng.normal(size=(8, 4)), dtype=torch.float32) for _ in range(2)]

    def loss(inputs):
        value = (network(inputs) - target).square().mean() / 2
        run.losses.append(value.item())
        return value

    def error():
        run.biases.append(network[1].bias.item())
        return errors[len(run.biases) - 1] if errors else abs(run.biases[-1] - target)

    def track(step, **values):
        for name, value in values.items():
            run.curves.setdefault(name, []).append((step, value))

    settings = ValidatedSettings(learning_rate=0.2, **settings)
    objective = Objective(5, batch, loss, error)
    train(network, objective, settings, Context(workdir=workdir), run.notes, track)
    return run


def test_it_learns():
    assert fit_line().network[1].bias.item() == pytest.approx(3, abs=0.2)


def test_it_stops_early_and_keeps_the_best_weights():
    run = fit_line([5, 3, 4, 3, 1], validations=None, patience=2)
    assert run.notes.details["steps"] == 20
    assert run.notes.details["best_step"] == 10
    assert run.network[1].bias.item() == run.biases[1]


def test_the_curve_of_the_error_has_each_check():
    run = fit_line([5, 3, 4, 3, 1], validations=None, patience=2)
    assert run.curves["valid_error"] == [(5, 5), (10, 3), (15, 4), (20, 3)]


def test_a_point_of_the_loss_is_the_mean_since_the_last_one():
    run = fit_line(epochs=40)
    (before, _), (last, value) = run.curves["train_loss"][-3:-1]
    assert last - before == 3
    assert value == pytest.approx(sum(run.losses[2 * before : 2 * last]) / 3)


@pytest.mark.slow
def test_a_long_training_has_about_a_hundred_points():
    curves = fit_line(epochs=200, validations=1000).curves
    for name in ("train_loss", "valid_error"):
        assert 80 <= len(curves[name]) <= 110
        assert curves[name][-1][0] == 1000


@pytest.mark.parametrize("stop_at", [2, 17, 29])
def test_a_resumed_training_equals_an_unbroken_one(tmp_path, monkeypatch, stop_at):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fit_line(stop_at=stop_at, workdir=tmp_path, epochs=6)
    resumed, unbroken = fit_line(workdir=tmp_path, epochs=6), fit_line(epochs=6)
    assert resumed.notes.details["resumed_at_step"] == stop_at
    assert resumed.notes.earlier_seconds > 0
    assert resumed.curves == unbroken.curves
    weights = (run.network.state_dict() for run in (resumed, unbroken))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_full_disk_is_one_message_and_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fit_line(stop_at=2, workdir=tmp_path, epochs=1)
    with room_for(100), pytest.raises(CitebenchError, match=r"no room.*checkpoint"):
        fit_line(workdir=tmp_path, epochs=1)
    assert fit_line(workdir=tmp_path, epochs=1).notes.details["resumed_at_step"] == 2


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(CitebenchError, match=r"checkpoint\.safetensors is damaged"):
        fit_line(workdir=tmp_path)


def test_divergence_is_an_error():
    with pytest.raises(ModelError, match="diverged"):
        fit_line(target=float("inf"))


@pytest.mark.parametrize("count", [0, 1, 5])
def test_batches_built_ahead_keep_their_order(count):
    numbers = range(2, 2 + count)
    assert list(built_ahead(str, numbers, torch.device("cuda"))) == [str(n) for n in numbers]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_same_command_resumes_after_ctrl_c_or_a_kill(tmp_path, stop, status):
    settings = {"max_steps": 20, "width": 8, "snapshots": 2, "batch_size": 8, "validations": 2}
    line = ["run", "--task=impact", "--model=dppdcc", "--device=cpu", "--max-targets=100"]
    line += [f"--set={name}={value}" for name, value in settings.items()]
    command = [sys.executable, "-c", PROGRAM, *line]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(tmp_path.rglob("checkpoint.safetensors")):
            time.sleep(0.005)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert not Path("results").exists()

    arguments = {"settings": settings, "device": "cpu", "max_targets": 100}
    resumed, unbroken = (citebench.run("impact", "dppdcc", **arguments, out=out) for out in "ab")
    assert resumed.details["resumed_at_step"] > 0
    assert "resumed_at_step" not in unbroken.details
    assert resumed.table().equals(unbroken.table())
