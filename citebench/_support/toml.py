"""A TOML file or a dict, checked against a model of its keys."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from citebench.errors import CitebenchError

Keys = TypeVar("Keys", bound=BaseModel)
_MAX_BYTES = 1_000_000


def read_toml(path: Path, keys: type[Keys]) -> Keys:
    """The file at `path`, as an instance of the model of its `keys`."""
    if not path.is_file():
        raise CitebenchError(f"There is no file {path}.")
    if path.stat().st_size > _MAX_BYTES:
        raise CitebenchError(f"{path} is larger than the 1 MB that it may have.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise CitebenchError(f"{path} is not valid TOML: {error}") from error
    return check_keys(values, keys, str(path))


def check_keys(values: Mapping[str, Any], keys: type[Keys], source: str) -> Keys:
    """`values` as an instance of the model of their `keys`. Messages call them `source`."""
    try:
        return keys.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        # People count the items of a list from 1.
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "there is no such key"
        raise CitebenchError(f"{source}, {place}: {cause}.") from error
