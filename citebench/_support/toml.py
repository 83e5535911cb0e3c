"""A TOML file, checked against a model of its keys."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from citebench.errors import CitebenchError

Keys = TypeVar("Keys", bound=BaseModel)
_MAX_BYTES = 1_000_000


def read_toml(path: Path, keys: type[Keys]) -> Keys:
    if not path.is_file():
        raise CitebenchError(f"There is no file {path}.")
    if path.stat().st_size > _MAX_BYTES:
        raise CitebenchError(f"{path} is larger than the 1 MB that it may have.")
    try:
        return keys.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        cause = (
            "there is no such key"
            if fault["type"] == "extra_forbidden"
            else fault["msg"].removeprefix("Value error, ")
        )
        raise CitebenchError(f"{path}, {place}: {cause}.") from error
    except (ValueError, RecursionError) as error:
        raise CitebenchError(f"{path} is not valid TOML: {error}") from error
