"""The state of a training run, on disk."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from citebench._support.files import atomic
from citebench.errors import CitebenchError

Weights = dict[str, Tensor]


@dataclass
class Standing:
    """How far a training has come."""

    step: int = 0
    best_step: int = 0
    best_error: float | None = None
    checks_since_best: int = 0
    seconds: float = 0.0


def write(
    path: Path,
    standing: Standing,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    best: Weights,
) -> None:
    """Store all that the next step depends on."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    with atomic(path) as scratch:
        save_file(
            {name: tensor.contiguous() for name, tensor in tensors.items()},
            scratch,
            {"standing": json.dumps(asdict(standing))},
        )


def read(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[Standing, Weights]:
    """Restore the network and the optimizer. Returns the standing and the best weights so far."""
    groups: dict[str, Weights] = {}
    try:
        with safe_open(path, "pt") as file:
            standing = Standing(**json.loads(file.metadata()["standing"]))
            for key in file.keys():  # noqa: SIM118
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        network.load_state_dict(groups.pop("network"))
    except (SafetensorError, RuntimeError) as error:
        raise CitebenchError(
            f"The checkpoint {path} is damaged or of other code. Delete it to start afresh."
        ) from error
    best = groups.pop("best", {})
    optimizer.load_state_dict(
        optimizer.state_dict() | {"state": {int(index): state for index, state in groups.items()}}
    )
    return standing, best
