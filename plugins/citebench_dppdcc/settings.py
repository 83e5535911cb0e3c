"""The settings of DPPDCC and its variant; docs/models/dppdcc.md explains them."""

from typing import Any, ClassVar

from pydantic import Field

from citebench import Range, Space
from citebench.kit.graph.model import GraphSettings
from citebench.kit.settings import Heads, Loss, Preset


class CommonSettings(GraphSettings):
    """What both models have."""

    loss: Loss = "squared"
    heads: Heads = 2
    text_width: int | None = Field(16, ge=1)
    temporal_layers: int = Field(1, ge=1)
    first_hop: int = Field(100, ge=1)
    temporal_dropout: float = Field(0.0, ge=0, lt=1)
    head_dropout: float = Field(0.0, ge=0, lt=1)
    drop_rate: float = Field(0.1, ge=0, le=1)
    temperature: float = Field(0.2, gt=0)
    bins: int = Field(5, ge=1)
    beta: float = Field(0.5, ge=0)

    # The ablations of the paper's Table 3.
    co_weight: float = Field(0.5, ge=0, le=1)
    compgat: bool = True
    readout: bool = True
    diffusion: bool = True
    conformity: bool = True
    orthogonal: bool = True
    disentangle: bool = True

    @property
    def parts(self) -> tuple[str, ...]:
        """The terms whose sum is the prediction."""
        popular = [
            name for name in ("diffusion", "conformity") if self.disentangle and getattr(self, name)
        ]
        return (*popular, "contribution")

    def unused(self) -> dict[str, str]:
        """The settings of what an ablation leaves out."""
        unused = {}
        if not self.compgat:
            unused["co_weight"] = "with compgat=false"
        if "diffusion" not in self.parts:
            of_views = {"drop_rate", "temperature", "augment_share"} & set(type(self).model_fields)
            unused |= dict.fromkeys(sorted(of_views), "without the part diffusion")
        if "conformity" not in self.parts:
            unused["bins"] = "without the part conformity"
        if len(self.parts) == 1:
            unused |= dict.fromkeys(("beta", "orthogonal"), "with only one part")
        if not self.disentangle:
            unused |= dict.fromkeys(("diffusion", "conformity"), "with disentangle=false")
        return unused


class DppdccSettings(CommonSettings):
    """The settings of `dppdcc`."""

    PAPER: ClassVar[dict[str, Any]] = {
        "width": 128,
        "text_width": None,
        "heads": 4,
        "layers": 4,
        "temporal_layers": 4,
        "first_hop": 100,
        "second_hop": 20,
        "snapshots": 5,
        "temporal_dropout": 0.1,
        "head_dropout": 0.3,
        "text": "sentence-transformers/all-MiniLM-L12-v2",
        "cuts": 1,
        "epochs": 5,
        "max_steps": None,
        "batch_size": 64,
        "learning_rate": 1e-4,
        "weight_decay": 1e-4,
        "schedule": "constant",
        "validations": None,
    }
    SPACE: ClassVar[Space] = {
        "loss": ["squared", "absolute"],
        "cuts": Range(1, 6),
        "learning_rate": Range(1e-3, 6e-3, log=True),
        "beta": Range(0.1, 1.0, log=True),
    }

    preset: Preset = "default"
    layers: int = Field(3, ge=1)
    second_hop: int = Field(2, ge=0)
    max_steps: int | None = Field(2500, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(1e-4, ge=0)


class SharedSettings(CommonSettings):
    """The settings of `dppdcc-shared`."""

    SPACE: ClassVar[Space] = {**DppdccSettings.SPACE, "learning_rate": Range(3e-3, 0.015, log=True)}

    fanout: int | None = Field(None, ge=1)
    batch_size: int = Field(512, ge=1)
    width: int = Field(24, ge=1)
    heads: Heads = 1
    augment_share: float = Field(0.1, ge=0, le=1)
    epochs: int = Field(30, ge=1)
    max_steps: int | None = Field(220, ge=1)
    learning_rate: float = Field(7e-3, gt=0)
    weight_decay: float = Field(1e-4, ge=0)
