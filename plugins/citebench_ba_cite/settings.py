"""The settings of BA-Cite; docs/models/ba-cite.md explains them."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from citebench.kit.neural import NeuralSettings

Agent = Literal["author", "venue", "reproducibility", "collaboration", "hotness", "quality"]
KEY_VARIABLE, URL_VARIABLE = "CITEBENCH_LLM_KEY", "CITEBENCH_LLM_URL"


class BaCiteSettings(NeuralSettings):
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
    DECOUPLED_DECAY = True

    width: int = Field(128, ge=1)
    heads: int = Field(4, ge=1)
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
    agents: tuple[Agent, ...] = get_args(Agent)

    venue_ranking: Path | None = None
    language_model: str | None = Field(None, min_length=1)
    language_url: str | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        if self.language_url is not None:
            url = urlsplit(self.language_url)
            # Settings are stored in the result, so nothing that could be a key is let in, or repeated here.
            if "@" in url.netloc or url.query or url.fragment:
                raise ValueError(
                    f"language_url must hold no password and no query; put the key in {KEY_VARIABLE}"
                )
            if url.scheme not in {"http", "https"} or not url.hostname:
                raise ValueError("language_url must be an address such as http://localhost:8000/v1")
            if not self.language_model:
                raise ValueError(
                    "language_url also needs language_model, the name that the server knows"
                )
        return self
