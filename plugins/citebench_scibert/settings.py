"""The settings of the fine-tuned Transformers; docs/models/scibert.md explains them."""

from typing import Any, ClassVar

from pydantic import Field

from citebench.kit.network import NetworkSettings
from citebench.kit.neural import NeuralSettings
from citebench.kit.text import MINILM

_SPECTER = "sentence-transformers/allenai-specter"


class ReaderSettings(NetworkSettings):
    # The checks are of the code, so a small checkpoint stands in.
    QUICK: ClassVar[dict[str, Any]] = NetworkSettings.QUICK | {
        "checkpoint": MINILM,
        "max_tokens": 16,
    }
    PAPER: ClassVar[dict[str, Any]] = {
        "train_layers": None,
        "max_tokens": 512,
        "learning_rate": 2e-5,
        "epochs": 4,
        "max_steps": None,
    }
    DECOUPLED_DECAY = True

    checkpoint: str = Field("allenai/scibert_scivocab_uncased", min_length=1)
    train_layers: int | None = Field(1, ge=1)
    max_tokens: int = Field(128, ge=4)
    epochs: int = Field(2, ge=1)
    max_steps: int | None = Field(1000, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    validations: int | None = Field(4, ge=1)
    max_valid: int = Field(1000, ge=1)

    def model_name(self, registered: str) -> str:
        """Another checkpoint is never reported under this one's name."""
        return (
            registered
            if self.checkpoint == type(self).model_fields["checkpoint"].default
            else "transformer"
        )


class ScibertSettings(ReaderSettings, NeuralSettings):
    cuts: int = Field(1, ge=1)


class SpecterSettings(ScibertSettings):
    checkpoint: str = Field(_SPECTER, min_length=1)


class CohortScibertSettings(ScibertSettings):
    """For cold start, where a cut gives only its new papers."""

    cuts: int = Field(10, ge=1)


class CohortSpecterSettings(SpecterSettings):
    cuts: int = Field(10, ge=1)


class TracingScibertSettings(ReaderSettings):
    PAPER: ClassVar[dict[str, Any]] = ReaderSettings.PAPER | {
        "epochs": 20,
        "batch_size": 16,
        "learning_rate": 5e-5,
    }

    negatives: int = Field(10, ge=1)


class TracingSpecterSettings(TracingScibertSettings):
    checkpoint: str = Field(_SPECTER, min_length=1)
