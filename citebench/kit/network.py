"""What every model that trains a network has, whatever its task: presets, a device, weights and a budget."""

from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from pydantic import Field, model_validator
from safetensors.torch import load_file, save_file
from torch import nn

from citebench.kit.devices import choose_device, has_bfloat16
from citebench.kit.saving import SavableModel
from citebench.kit.training import Objective, TrainingSettings, train

# Below this width the products are too small to repay the conversions.
_BFLOAT16_WIDTH = 128


class NetworkSettings(TrainingSettings):
    """`preset=paper` starts from the values in `PAPER`; any other setting that is given still wins."""

    PAPER: ClassVar[dict[str, Any]] = {}

    preset: Literal["default", "paper"] = "default"
    max_valid: int = Field(4000, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("preset") != "paper":
            return values
        if not cls.PAPER:
            raise ValueError("this model has no paper, so no preset=paper")
        return cls.PAPER | values


class NetworkModel(SavableModel):
    """`fit` trains `network` on what `objective` returns."""

    settings: NetworkSettings
    network: nn.Module
    # Settings in which less than the paper's value is a reduced budget.
    BUDGET: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def width(self) -> int:
        """The width of the network's main products."""

    @abstractmethod
    def make_network(self) -> nn.Module:
        """A new network."""

    @abstractmethod
    def objective(self, training: Any) -> Objective[Any]:
        """Set up a new network, and return what it is to be trained on."""

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.context.device)

    @cached_property
    def precision(self) -> str:
        if self.settings.precision != "auto":
            return self.settings.precision
        return (
            "bfloat16" if self.width >= _BFLOAT16_WIDTH and has_bfloat16(self.device) else "float32"
        )

    def fit(self, training: Any) -> None:
        objective = self.objective(training)
        train(self.network, objective, self.settings, self.context, self.notes)
        self.notes.device = str(self.device)
        self.notes.reduced_budget = ", ".join(self.shortfalls()) or None
        parameters = sum(weights.numel() for weights in self.network.parameters())
        self.notes.details |= {"precision": self.precision, "parameters": parameters}

    def write_state(self, folder: Path) -> None:
        weights = {
            name: tensor.to("cpu", copy=True) for name, tensor in self.network.state_dict().items()
        }
        save_file(weights, folder / "network.safetensors")

    def read_state(self, folder: Path) -> None:
        self.network = self.make_network().to(self.device)
        self.network.load_state_dict(load_file(folder / "network.safetensors"))

    def shortfalls(self) -> list[str]:
        """Each way in which this run had less than the paper's model."""
        paper, details = self.settings.PAPER, self.notes.details
        used = self.settings.model_dump() | {"epochs": details["epochs"]}
        # A run that validation stopped had all the epochs that it could use.
        names = [*self.BUDGET, *(["epochs"] if paper and not details["stopped_early"] else [])]
        return [
            f"{name} {used[name]:g} (paper: {paper[name]})"
            for name in names
            if used[name] < paper[name]
        ]
