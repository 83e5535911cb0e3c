"""The one training loop: seeded, with early stopping, a progress bar, and checkpoints to resume from."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from citebench._support.processes import cores
from citebench._support.progress import log, progress
from citebench.errors import ModelError
from citebench.kit import checkpoint
from citebench.model import Context, Notes, Settings

CHECKPOINT_SECONDS = 10.0
_WARM_UP_SHARE = 0.05
Part = TypeVar("Part")
Item = TypeVar("Item")


class TrainingSettings(Settings):
    """The settings of the loop; see docs/kit.md."""

    DECOUPLED_DECAY: ClassVar[bool] = False
    QUICK: ClassVar[dict[str, Any]] = {"max_steps": 4, "validations": 2, "batch_size": 16}

    epochs: int = Field(10, ge=1)
    max_steps: int | None = Field(None, ge=1)
    batch_size: int = Field(64, ge=1)
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.0, ge=0)
    schedule: Literal["constant", "cosine"] = "cosine"
    clip_norm: float = Field(5.0, gt=0)
    validations: int | None = Field(10, ge=1)
    patience: int | None = Field(None, ge=1)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


@dataclass(frozen=True)
class Objective(Generic[Part]):
    """What to train on.

    Attributes
    ----------
    batch
        The parts of a step's batch, from its number and a generator seeded for that step. It keeps no
        state, so that a resumed run repeats an unbroken one, and it may run ahead in another thread.
    loss
        A part's share of the batch's loss. Parts are run one at a time, which bounds the memory.
    error
        The validation error, or None if there is nothing to validate on.
    """

    steps_per_epoch: int
    batch: Callable[[int, np.random.Generator], Sequence[Part]]
    loss: Callable[[Part], Tensor]
    error: Callable[[], float | None]


def make_optimizer(network: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    """Adam, or AdamW where the model's weight decay is decoupled."""
    adam = torch.optim.AdamW if settings.DECOUPLED_DECAY else torch.optim.Adam
    return adam(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )


def take_step(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    parts: Sequence[Part],
    loss: Callable[[Part], Tensor],
    clip: float,
) -> None:
    """One update from the parts of one batch."""
    network.train()
    optimizer.zero_grad()
    for part in parts:
        loss(part).backward()
    if not nn.utils.clip_grad_norm_(network.parameters(), clip, foreach=True).isfinite():
        raise ModelError(
            "Training diverged: the gradient is not finite. Try a lower learning_rate."
        )
    optimizer.step()


def train(
    network: nn.Module,
    objective: Objective[Part],
    settings: TrainingSettings,
    context: Context,
    notes: Notes,
) -> None:
    """Train the network, and leave it with the weights that had the lowest validation error."""
    steps = min(settings.epochs * objective.steps_per_epoch, settings.max_steps or 2**62)
    check_every = (
        math.ceil(steps / settings.validations)
        if settings.validations
        else objective.steps_per_epoch
    )
    optimizer = make_optimizer(network, settings)
    path = context.workdir and context.workdir / "checkpoint.safetensors"
    standing, best = checkpoint.Standing(), checkpoint.Weights()
    if path and path.is_file():
        standing, best = checkpoint.read(path, network, optimizer)
        notes.earlier_seconds = standing.seconds
        notes.details["resumed_at_step"] = standing.step
        log.info("Resuming at step %d of %d", standing.step, steps)

    def build(step: int) -> tuple[Sequence[Part], int]:
        rng = np.random.default_rng([context.seed, step])
        return objective.batch(step, rng), int(rng.integers(2**63))

    started = time.monotonic()
    next_save = started + CHECKPOINT_SECONDS
    with progress("Training", steps, standing.step) as bar:
        for parts, dropout_seed in built_ahead(
            build, range(standing.step, steps), next(network.parameters()).device
        ):
            if standing.checks_since_best == settings.patience:
                break
            torch.manual_seed(dropout_seed)
            optimizer.param_groups[0]["lr"] = settings.learning_rate * _rate_factor(
                settings, standing.step, steps
            )
            take_step(network, optimizer, parts, objective.loss, settings.clip_norm)
            standing.step += 1
            bar.advance()
            if (standing.step % check_every == 0 or standing.step == steps) and (
                error := objective.error()
            ) is not None:
                standing.checks_since_best += 1
                if standing.best_error is None or error < standing.best_error:
                    standing.best_step, standing.best_error, standing.checks_since_best = (
                        standing.step,
                        error,
                        0,
                    )
                    best = {name: tensor.clone() for name, tensor in network.state_dict().items()}
                bar.note(f"validation error {error:.4f} at step {standing.step} of {steps}")
            if path and ((now := time.monotonic()) >= next_save or standing.step == steps):
                standing.seconds = notes.earlier_seconds + now - started
                checkpoint.write(path, standing, network, optimizer, best)
                # A checkpoint that takes more than half a second to write is written less often.
                next_save = now + CHECKPOINT_SECONDS * max(1, 2 * (time.monotonic() - now))
    if best:
        network.load_state_dict(best)
    network.zero_grad()
    epochs = round(standing.step / objective.steps_per_epoch, 2)
    notes.details |= {
        "steps": standing.step,
        "epochs": epochs,
        "stopped_early": standing.step < steps,
        "best_step": standing.best_step,
        "valid_error": standing.best_error,
    }


def built_ahead(
    build: Callable[[int], Item], numbers: range, device: torch.device
) -> Iterator[Item]:
    """Yield `build(n)` for each number. Where a core is free, the next is built while this one is used."""
    if device.type == "cpu" and torch.get_num_threads() >= cores():
        yield from map(build, numbers)
        return
    with ThreadPoolExecutor(1) as builder:
        waiting = [builder.submit(build, number) for number in numbers[:1]]
        for number in numbers:
            if number + 1 in numbers:
                waiting.append(builder.submit(build, number + 1))
            yield waiting.pop(0).result()


def _rate_factor(settings: TrainingSettings, step: int, steps: int) -> float:
    if settings.schedule == "constant":
        return 1.0
    return min((step + 1) / (_WARM_UP_SHARE * steps), (1 + math.cos(math.pi * step / steps)) / 2)
