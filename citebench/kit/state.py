"""What a model learns: attributes that it declares with their types, and that are saved for it."""

import inspect
import sys
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Protocol, Self, TypeVar, get_type_hints, runtime_checkable

import numpy as np
import polars as pl
from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError

from citebench._support.arguments import plain
from citebench.errors import ModelError
from citebench.kit.estimators import read_estimators, write_estimators

Value = TypeVar("Value")
_MARK = "learned in fit"
# In a model's class, `level: Learned[float]` declares an attribute that `fit` sets.
Learned = Annotated[Value, _MARK]


@runtime_checkable
class Member(Protocol):
    """A part of a model that saves itself."""

    def write(self, stem: Path) -> None:
        """Write files whose paths begin with `stem`."""

    @classmethod
    def read(cls, stem: Path, device: str) -> Self:
        """Open the files at `stem` that `write` made, for use on `device`."""


def learned_types(model_type: type) -> dict[str, Any]:
    """The type of each attribute that `model_type` declares as `Learned`, by name."""
    types = {}
    for owner in reversed(model_type.__mro__):
        for name, hint in inspect.get_annotations(owner).items():
            # Other postponed annotations may name what is imported for type checkers alone.
            if isinstance(hint, str) and "Learned[" in hint:
                postponed = SimpleNamespace(__annotations__={name: hint})
                names = vars(sys.modules[owner.__module__])
                hint = get_type_hints(postponed, names, include_extras=True)[name]
            if _MARK in getattr(hint, "__metadata__", ()):
                types[name] = hint.__origin__
    return types


def write_learned(model: object, folder: Path) -> dict[str, Any]:
    """Write the learned attributes of `model` into `folder`. Returns those that JSON can hold."""
    values = {}
    for name, declared in learned_types(type(model)).items():
        subject = f"{type(model).__name__}.{name}"
        if not hasattr(model, name):
            raise ModelError(f"{subject} is not set. Fit the model before saving it.")
        value = getattr(model, name)
        if _is_member(declared):
            value.write(folder / name)
        elif isinstance(value, np.ndarray):
            np.save(folder / f"{name}.npy", value, allow_pickle=False)
        elif isinstance(value, pl.DataFrame):
            value.write_parquet(folder / f"{name}.parquet")
        elif declared is not Any and (adapter := _json_adapter(declared)):
            try:
                checked = adapter.validate_python(plain(value))
            except ValidationError as error:
                cause = error.errors()[0]["msg"]
                raise ModelError(f"{subject} is not of its declared type: {cause}.") from error
            values[name] = adapter.dump_python(checked, mode="json")
        else:
            write_estimators(value, folder / f"{name}.skops")
    return values


def read_learned(model: object, folder: Path, values: Mapping[str, Any], device: str) -> None:
    """Set the learned attributes of `model`, on `device`, from a `folder` and its `values`.

    An attribute that they lack keeps its default, if its class gives one.
    """
    readers: dict[str, Any] = {"npy": np.load, "parquet": pl.read_parquet, "skops": read_estimators}
    for name, declared in learned_types(type(model)).items():
        suffix = next((each for each in readers if (folder / f"{name}.{each}").is_file()), None)
        if _is_member(declared):
            setattr(model, name, declared.read(folder / name, device))
        elif suffix:
            setattr(model, name, readers[suffix](folder / f"{name}.{suffix}"))
        elif name in values or not hasattr(model, name):
            setattr(model, name, TypeAdapter(declared).validate_python(values[name]))


def _is_member(declared: Any) -> bool:
    return isinstance(declared, type) and issubclass(declared, Member)


def _json_adapter(declared: Any) -> TypeAdapter[Any] | None:
    try:
        return TypeAdapter(declared)
    except PydanticSchemaGenerationError:
        return None
