"""What a model is: typed settings, `fit` and `predict`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, Union, get_args, get_origin

import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from citebench.errors import CitebenchError, unknown_name


class Settings(BaseModel):
    """A model's settings. Subclass it with one typed field, and its default, for each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    # Settings under which the model runs in seconds, for `citebench plugin check`.
    QUICK: ClassVar[dict[str, Any]] = {}

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Check settings as a user gave them; a fault becomes one `CitebenchError`."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown_name("setting", name, cls.model_fields)
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            fault = error.errors()[0]
            subject = f"Setting {fault['loc'][0]}={fault['input']!r}" if fault["loc"] else "Settings"
            raise CitebenchError(f"{subject}: {fault['msg'].removeprefix('Value error, ')}.") from error

    def model_name(self, registered: str) -> str:
        """The name to report under. Settings that make it another model should change it."""
        return registered

    @field_validator("*", mode="before")
    @classmethod
    def _read_typed_text(cls, value: object, info: ValidationInfo) -> object:
        """The command line has only text: `none` for None, and `a,b` for a tuple or list."""
        annotation = cls.model_fields[info.field_name or ""].annotation
        options = get_args(annotation) if get_origin(annotation) in {Union, UnionType} else (annotation,)
        if isinstance(value, str) and value.lower() == "none" and NoneType in options:
            return None
        if isinstance(value, str) and {tuple, list} & set(map(get_origin, options)):
            return [item.strip() for item in value.split(",") if item.strip()]
        return value


@dataclass(frozen=True)
class Context:
    """What a run gives its model. `workdir` outlives an interruption, and is deleted on success."""

    seed: int = 0
    device: str = "auto"
    workdir: Path | None = None


@dataclass
class Notes:
    """What a model says about its own run, for the result record.

    Attributes
    ----------
    pretrained
        The checkpoint that it started from, if any.
    reduced_budget
        How it is smaller, or trained for less, than in its paper.
    earlier_seconds
        Time spent fitting in interrupted runs that this one resumed.
    details
        Anything else that JSON can hold.
    """

    pretrained: str | None = None
    reduced_budget: str | None = None
    device: str = "cpu"
    earlier_seconds: float = 0.0
    details: dict[str, Any] = field(default_factory=dict)


class Model(ABC):
    """The base of every model. The constructor only stores; all learning happens in `fit`.

    A report explains a forecast by the columns that are named in `PARTS`, which add up to ln(1 + count),
    and by those that begin with `what_if_`, which are changes in it.
    """

    PARTS: ClassVar[tuple[str, ...]] = ()
    Settings: ClassVar[type[Settings]] = Settings
    settings: Any

    def __init__(self, settings: BaseModel | None = None, context: Context | None = None) -> None:
        self.settings = settings or self.Settings()
        self.context = context or Context()
        self.notes = Notes()

    def fit(self, training: Any) -> None:  # noqa: B027
        """Learn from the task's examples. A model with nothing to learn leaves this out."""

    @abstractmethod
    def predict(self, query: Any) -> pl.DataFrame:
        """The task's key and `prediction`, one row for each target; `query.answer` builds it."""
