"""The state of a training run, on disk."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_json
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from citebench._support.files import atomic
from citebench.errors import CitebenchError
from citebench.kit.curves import Curve
from citebench.kit.optimizer import Adam

Weights = dict[str, Tensor]


@dataclass
class TrainingState:
    """How far a training has come.

    Attributes
    ----------
    step
        How many steps are done.
    best_step, best_error, checks_since_best
        When the validation error was lowest, that error, and how many checks have followed.
    seconds
        The time spent so far, in all runs.
    loss, error
        The curves of the training loss and of the validation error.
    """

    step: int = 0
    best_step: int = 0
    best_error: float | None = None
    checks_since_best: int = 0
    seconds: float = 0.0
    loss: Curve = field(default_factory=Curve)
    error: Curve = field(default_factory=Curve)


def write(
    path: Path,
    state: TrainingState,
    network: nn.Module,
    optimizer: Adam,
    best: Weights,
) -> None:
    """Store at `path` the `state`, the `network`, its `optimizer` and its `best` weights."""
    groups = {"network": network.state_dict(), "best": best}
    groups |= {str(position): moments for position, moments in optimizer.state.items()}
    # The copies let two layers share their weights, which safetensors would refuse.
    tensors = {
        f"{group}/{name}": tensor.to("cpu", copy=True).contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    with atomic(path) as scratch:
        save_file(tensors, scratch, {"state": to_json(state).decode()})


def read(path: Path, network: nn.Module, optimizer: Adam) -> tuple[TrainingState, Weights]:
    """Restore the `network` and its `optimizer` from `path`. Returns the state and best weights."""
    groups: dict[str, Weights] = {}
    try:
        with safe_open(path, "pt") as file:
            state = TypeAdapter(TrainingState).validate_json(file.metadata()["state"])
            keys = file.keys()
            for key in keys:
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        network.load_state_dict(groups.pop("network"))
    except (SafetensorError, RuntimeError, KeyError, ValueError) as error:
        raise CitebenchError(
            f"The checkpoint {path} is damaged or of other code. Delete it to start afresh."
        ) from error
    best = groups.pop("best", {})
    optimizer.load_state({int(position): moments for position, moments in groups.items()})
    return state, best
