"""Checks the arguments of the public functions against their annotations."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from citebench.errors import CallError, CitebenchError

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
_WORDS: dict[object, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    Path: "a path",
    NoneType: "None",
    Sequence: "a list",
    tuple: "a tuple",
    Mapping: "a dict with text as keys",
}
_LONGEST_QUOTE = 60


def checked(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Make a wrong or unknown argument of `function` one clear message.

    numpy's numbers become Python's. Only plain annotations are checked: text, numbers, paths, and
    collections of those. Data and models are checked by the code that opens them.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            names = ", ".join(signature.parameters)
            raise CitebenchError(f"{function.__name__}(): {error}. It takes: {names}.") from None
        for name, value in bound.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind not in {parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD}:
                bound.arguments[name] = check_value(name, value, parameter.annotation)
        return function(*bound.args, **bound.kwargs)

    return call


def check_value(name: str, value: object, annotation: Any) -> Any:
    """`value` as the type that `annotation` names, or an error that calls it `name`."""
    choices = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    if type(value) in choices or not _is_plain(annotation):
        return value
    try:
        return _adapter(annotation).validate_python(plain(value))
    except ValidationError:
        quoted = " ".join(repr(value).split())[:_LONGEST_QUOTE]
        raise CallError(
            f"`{name}` must be {_in_words(annotation)}, not the {type(value).__name__} {quoted}."
        ) from None


def plain(value: Any) -> Any:
    """`value`, with numpy's and pandas' numbers and arrays as Python's, at any depth."""
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | range):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    return value.tolist() if hasattr(value, "tolist") else value


_adapter = cache(TypeAdapter[Any])


def _is_plain(annotation: Any) -> bool:
    origin = get_origin(annotation) or annotation
    if origin in {Literal, object, Any, ...}:
        return True
    return origin in {*_WORDS, Union, UnionType} and all(map(_is_plain, get_args(annotation)))


def _in_words(annotation: Any) -> str:
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Literal:
        return " or ".join(map(repr, parts))
    if origin in {Union, UnionType}:
        return " or ".join(_in_words(part) for part in parts if part is not NoneType)
    if origin is Sequence:
        return f"a list of which each item is {_in_words(parts[0])}"
    if origin is tuple and ... not in parts:
        return f"a tuple of {len(parts)} items, each {_in_words(parts[0])}"
    return _WORDS[origin]
