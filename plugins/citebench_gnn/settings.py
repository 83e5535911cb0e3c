"""The settings of `gnn`; docs/models/gnn.md explains them."""

from typing import ClassVar, Literal

from pydantic import Field

from citebench import Range, Space
from citebench.kit.graph.model import SharedGraphSettings


class GnnSettings(SharedGraphSettings):
    """The settings of `gnn`."""

    SPACE: ClassVar[Space] = {
        "cuts": Range(1, 6),
        "learning_rate": Range(2e-3, 0.01, log=True),
        "weight_decay": Range(1e-4, 5e-3, log=True),
        "dropout": Range(0.0, 0.3),
    }

    conv: Literal["sage", "gat", "hgt", "none"] = "sage"
    gru: bool = True
    counts: bool = True
    dropout: float = Field(0.1, ge=0, lt=1)
    text_width: int | None = Field(16, ge=1)
    epochs: int = Field(100, ge=1)
    max_steps: int | None = Field(200, ge=1)
    learning_rate: float = Field(5e-3, gt=0)
    weight_decay: float = Field(1e-3, ge=0)

    def unused(self) -> dict[str, str]:
        """The settings of the layers that are left out."""
        unused = {}
        if self.conv in {"sage", "none"}:
            unused["heads"] = f"with conv={self.conv}"
        if self.conv == "none":
            unused |= dict.fromkeys(("layers", "fanout"), "with conv=none")
        if not self.gru:
            unused["snapshots"] = "with gru=false"
        return unused


class CohortGnnSettings(GnnSettings):
    """For cold start, where a cut gives only its new papers, and they have no earlier years."""

    SPACE: ClassVar[Space] = {**GnnSettings.SPACE, "cuts": Range(3, 25, log=True)}

    gru: bool = False
    cuts: int = Field(10, ge=1)
