"""The base of every model that the training loop fits, whatever its task."""

from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from citebench.errors import CitebenchError, ModelError
from citebench.kit.devices import choose_device
from citebench.kit.memory import reusing_memory
from citebench.kit.saving import SavableModel
from citebench.kit.settings import TrainingSettings
from citebench.kit.training import Objective, train

_WEIGHTS = "network.safetensors"


class TrainedModel(SavableModel):
    """`fit` trains `network` on what `objective` returns, and resumes an interrupted training.

    Attributes
    ----------
    network
        The torch module. Its weights are saved with the model.
    BUDGET
        Settings in which less than the paper's value is a reduced budget.
    """

    Settings: ClassVar[type[TrainingSettings]] = TrainingSettings
    BUDGET: ClassVar[tuple[str, ...]] = ()
    settings: TrainingSettings
    network: nn.Module

    @abstractmethod
    def make_network(self) -> nn.Module:
        """A new network. Its shape may depend on the settings and on `Learned` attributes."""

    @abstractmethod
    def objective(self, training: Any) -> Objective[Any]:
        """Call `start_network`, and return what to train it on, given the task's `training`."""

    @cached_property
    def device(self) -> torch.device:
        """Where the network runs."""
        return choose_device(self.context.device)

    def start_network(self) -> None:
        """Set `network` to a new one on the device, with the first weights of the run's seed."""
        torch.manual_seed(self.context.seed)
        self.network = self.make_network().to(self.device)

    def fit(self, training: Any) -> None:
        """Train a new network on the task's `training`."""
        objective = self.objective(training)
        self.notes.curves.clear()
        with reusing_memory():
            self._effort = train(
                self.network, objective, self.settings, self.context, self.notes, self.track
            )
        self.notes.device = str(self.device)
        self.notes.reduced_budget = ", ".join(self.shortfalls()) or None
        parameters = sum(weights.numel() for weights in self.network.parameters())
        self.notes.details["parameters"] = parameters

    def shortfalls(self) -> list[str]:
        """Each way in which the finished training had less than the paper's."""
        paper = self.settings.PAPER
        used = self.settings.model_dump() | {"epochs": self._effort.epochs}
        names = list(self.BUDGET)
        # A run that validation stopped had all the epochs that it could use.
        if "epochs" in paper and not self._effort.stopped_early:
            names.append("epochs")
        return [
            f"{name} {used[name]:g} (paper: {paper[name]})"
            for name in names
            if used[name] < paper[name]
        ]

    def write_state(self, folder: Path) -> None:
        """Write the weights into `folder`."""
        if not hasattr(self, "network"):
            raise ModelError(f"{type(self).__name__} has no weights. Fit it before saving it.")
        weights = {
            name: tensor.to("cpu", copy=True).contiguous()
            for name, tensor in self.network.state_dict().items()
        }
        save_file(weights, folder / _WEIGHTS)

    def upgrade_weights(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """The saved `weights` as the network takes them, if an earlier one had another layout."""
        return weights

    def read_state(self, folder: Path) -> None:
        """Make the network, and give it the weights in `folder`."""
        self.network = self.make_network().to(self.device)
        try:
            self.network.load_state_dict(self.upgrade_weights(load_file(folder / _WEIGHTS)))
        except RuntimeError as error:
            raise CitebenchError(
                f"The saved weights do not fit the network of {type(self).__name__}. "
                "Its code has changed since, so fit it again."
            ) from error
