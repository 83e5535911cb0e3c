"""The settings of `gnn`; docs/models/gnn.md explains them."""

from typing import Literal

from pydantic import Field

from citebench.kit.graph.model import SharedGraphSettings


class GnnSettings(SharedGraphSettings):
    """The settings of `gnn`."""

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
