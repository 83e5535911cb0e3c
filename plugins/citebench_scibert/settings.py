"""The settings of the fine-tuned Transformers; docs/models/scibert.md explains them."""

from typing import Any, ClassVar

from pydantic import Field

from citebench.kit.neural import NeuralSettings


class ScibertSettings(NeuralSettings):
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
    cuts: int = Field(1, ge=1)
    epochs: int = Field(2, ge=1)
    max_steps: int | None = Field(1000, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    validations: int | None = Field(4, ge=1)
    max_valid: int = Field(1000, ge=1)

    def model_name(self, registered: str) -> str:
        """Another checkpoint is never reported under this one's name."""
        return registered if self.checkpoint == type(self).model_fields["checkpoint"].default else "transformer"


class SpecterSettings(ScibertSettings):
    checkpoint: str = Field("sentence-transformers/allenai-specter", min_length=1)


class CohortScibertSettings(ScibertSettings):
    """For cold start, where a cut gives only its new papers."""

    cuts: int = Field(10, ge=1)


class CohortSpecterSettings(SpecterSettings):
    cuts: int = Field(10, ge=1)
