"""The settings of BA-Cite; docs/models/ba-cite.md explains them."""

from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from citebench import Range, Space
from citebench.kit.chat import check_url
from citebench.kit.marks import AGENTS, Agent
from citebench.kit.settings import Heads, Loss, NeuralSettings, Preset


class BaCiteSettings(NeuralSettings):
    """The settings of `ba-cite`."""

    PAPER: ClassVar[dict[str, Any]] = {
        "width": 128,
        "cuts": 9,
        "epochs": 200,
        "max_steps": None,
        "batch_size": 10_000,
        "fanout": 10_000,
        "validations": None,
        "patience": 30,
    }
    SPACE: ClassVar[Space] = {
        "loss": ["squared", "absolute"],
        "cuts": Range(3, 25, log=True),
        "learning_rate": Range(5e-4, 5e-3, log=True),
        "dropout": Range(0.1, 0.5),
    }
    DECOUPLED_DECAY = True

    preset: Preset = "default"
    loss: Loss = "squared"
    width: int = Field(128, ge=1)
    heads: Heads = 4
    dropout: float = Field(0.4, ge=0, lt=1)
    fanout: int = Field(10, ge=1)
    cuts: int = Field(20, ge=1)
    epochs: int = Field(40, ge=1)
    max_steps: int | None = Field(400, ge=1)
    batch_size: int = Field(256, ge=1)
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(1e-4, ge=0)

    two_stage: bool = True
    group_dro: bool = True
    what_if: bool = True
    calibration: bool = True
    adversary: bool = True
    agents: tuple[Agent, ...] = AGENTS

    venue_ranking: Path | None = None
    language_model: str | None = Field(None, min_length=1)
    language_url: str | None = None

    def unused(self) -> dict[str, str]:
        """The settings of a stage or of agents that are left out."""
        unused = {}
        if not self.two_stage:
            unused["calibration"] = "with two_stage=false"
        if "venue" not in self.agents:
            unused["venue_ranking"] = "without the agent venue"
        if not set(self.agents) - {"hotness"}:
            unused |= dict.fromkeys(
                ("language_model", "language_url"), "without an agent that asks"
            )
        return unused

    @model_validator(mode="after")
    def _url_is_fit(self) -> Self:
        check_url(self.language_url, self.language_model)
        return self
