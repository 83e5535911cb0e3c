"""The settings of GCN-LSTM; docs/models/gcn-lstm.md explains them."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from citebench.kit.text.model import TextSettings

FeatureSet = Literal["abstract", "author", "venue", "history"]


class GcnLstmSettings(TextSettings):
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

    features: tuple[FeatureSet, ...] = Field(("abstract", "author", "venue"), min_length=1)
    window: int = Field(10, ge=1)
    width: int = Field(256, ge=1)
    lstm_width: int = Field(128, ge=1)
    batch_size: int = Field(256, ge=1)
    epochs: int = Field(60, ge=1)
    max_steps: int | None = Field(800, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
