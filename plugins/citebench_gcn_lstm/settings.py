"""The settings of GCN-LSTM; docs/models/gcn-lstm.md explains them."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from citebench import Range, Space
from citebench.kit.settings import Precision, Preset, TextSettings

FeatureSet = Literal["abstract", "author", "venue", "history"]


class GcnLstmSettings(TextSettings):
    """The settings of `gcn-lstm`."""

    PAPER: ClassVar[dict[str, Any]] = {
        "width": 256,
        "lstm_width": 128,
        "text": "allenai/scibert_scivocab_uncased",
        "text_width": None,
        "cuts": 1,
        "epochs": 1000,
        "max_steps": None,
        "learning_rate": 1e-3,
        "schedule": "constant",
        "validations": None,
        "patience": 10,
    }
    # The paper's loss is the absolute error, so there is none to choose.
    SPACE: ClassVar[Space] = {
        "cuts": Range(1, 6),
        "learning_rate": Range(1e-3, 6e-3, log=True),
        "text_width": Range(2, 32, log=True),
    }

    preset: Preset = "default"
    features: tuple[FeatureSet, ...] = Field(("abstract", "author", "venue"), min_length=1)
    window: int = Field(10, ge=1)
    width: int = Field(256, ge=1)
    lstm_width: int = Field(128, ge=1)
    batch_size: int = Field(256, ge=1)
    epochs: int = Field(60, ge=1)
    max_steps: int | None = Field(800, ge=1)
    learning_rate: float = Field(3e-3, gt=0)

    @property
    def reads_text(self) -> bool:
        """Whether the abstract is among the features."""
        return "abstract" in self.features

    def unused(self) -> dict[str, str]:
        """The settings of the text, if there is none."""
        if self.reads_text:
            return {}
        return dict.fromkeys(("text", "text_width"), "without the feature set abstract")


# Each half takes the other's settings away, by making constants of them.
class GcnSettings(GcnLstmSettings):
    """The settings of `gcn`, which reads one year and has no LSTM."""

    window: ClassVar[int] = 1  # type: ignore[misc]
    lstm_width: ClassVar[int] = 0  # type: ignore[misc]


class LstmSettings(GcnLstmSettings):
    """The settings of `lstm`, which has no GCN. The LSTM always runs in float32."""

    width: ClassVar[int] = 0  # type: ignore[misc]
    precision: ClassVar[Precision] = "float32"  # type: ignore[misc]
