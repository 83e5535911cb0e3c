"""The settings of H²CGL; docs/models/h2cgl.md explains them."""

from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from citebench import Range, Space
from citebench.kit.graph.model import GraphSettings
from citebench.kit.settings import Loss, Preset


class H2cglSettings(GraphSettings):
    """The settings of `h2cgl`."""

    PAPER: ClassVar[dict[str, Any]] = {
        "width": 256,
        "text_width": None,
        "heads": 4,
        "layers": 4,
        "first_hop": 100,
        "snapshots": 5,
        "class_bounds": (10, 100),
        "cuts": 1,
        "epochs": 20,
        "max_steps": None,
        "batch_size": 32,
        "learning_rate": 1e-4,
        "weight_decay": 1e-4,
        "schedule": "constant",
        "validations": None,
    }
    SPACE: ClassVar[Space] = {
        "loss": ["squared", "absolute"],
        "cuts": Range(1, 6),
        "learning_rate": Range(1e-3, 6e-3, log=True),
        "contrast_weight": Range(0.1, 1.0, log=True),
    }

    preset: Preset = "default"
    loss: Loss = "squared"
    width: int = Field(32, ge=2, multiple_of=2)
    layers: int = Field(3, ge=2)
    first_hop: int = Field(100, ge=1)
    authors: bool = True
    class_bounds: tuple[int, ...] = ()
    class_weight: float = Field(0.5, ge=0)
    contrast_weight: float = Field(0.5, ge=0)
    temperature: float = Field(0.4, gt=0)
    drop_rate: float = Field(0.1, ge=0, le=1)
    max_steps: int | None = Field(2000, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(1e-4, ge=0)

    def unused(self) -> dict[str, str]:
        """The settings of the losses that have no weight."""
        unused = {}
        if not self.contrast_weight:
            unused["temperature"] = "with contrast_weight=0"
            if not self.class_weight:
                unused["class_bounds"] = "with contrast_weight=0 and class_weight=0"
        return unused

    @model_validator(mode="after")
    def _bounds_rise(self) -> Self:
        bounds = self.class_bounds
        if bounds and not (len(bounds) == 2 and 0 < bounds[0] < bounds[1]):
            raise ValueError("class_bounds takes two rising counts, such as 10,100")
        return self
