"""A hash of a class as it stands in memory, since one from a notebook has no file to hash."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
from pydantic import BaseModel

from citebench._support.files import digest

_CONSTANTS = (NoneType, bool, int, float, complex, str, bytes, range, Path, np.generic)


class Definition:
    """The code of a class, `model_type`, with the functions, classes and constants that it names.

    Attributes
    ----------
    hash
        The same in any process that defines the class in the same way.
    modules
        The other modules that it uses. Their content is not in the hash.
    """

    def __init__(self, model_type: type) -> None:
        self._module = model_type.__module__
        self._seen: set[int] = set()
        self.modules: set[str] = set()
        self.hash = digest(self._describe(model_type))

    def _describe(self, value: Any) -> object:
        """`value` as something that JSON can hold, with no address in it."""
        if isinstance(value, _CONSTANTS):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, tuple):
            return [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self._describe(item)) for item in value)
        if id(value) in self._seen:
            return "as above"
        self._seen.add(id(value))
        return self._describe(self._parts(value))

    def _parts(self, value: Any) -> tuple[Any, ...]:
        """What an object that may refer back to itself is made of."""
        if isinstance(value, list):
            return tuple(value)
        if isinstance(value, Mapping):
            return tuple(value.items())
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, FunctionType | staticmethod | classmethod) or _is_cached(value):
            return self._of_function(value)
        if isinstance(value, type):
            return self._of_class(value)
        own_state = getattr(value, "__dict__", None) if self._is_own(type(value)) else None
        return type(value), own_state

    def _of_function(self, function: Any) -> tuple[Any, ...]:
        if wrapped := getattr(function, "__wrapped__", None):
            return (wrapped,)
        if not self._is_own(function):
            return self._by_name(function)
        known, enclosed = function.__globals__, []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                enclosed.append(cell.cell_contents)
        named = [(name, known[name]) for name in _names(function.__code__) if name in known]
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__code__, *defaults, *enclosed, *named

    def _of_class(self, kind: type) -> tuple[Any, ...]:
        if not self._is_own(kind):
            return self._by_name(kind)
        # Python and pydantic keep their own books under names such as these.
        members = [
            (name, member)
            for name, member in vars(kind).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        ]
        if issubclass(kind, BaseModel):
            members += [(name, field.default) for name, field in kind.model_fields.items()]
        return *kind.__bases__, *members

    def _is_own(self, code: Any) -> bool:
        return code.__module__ == self._module

    def _by_name(self, code: Any) -> tuple[str, str]:
        self.modules.add(code.__module__ or "")
        return code.__module__, code.__qualname__


def _is_cached(value: object) -> bool:
    return hasattr(type(value), "cache_clear")


def _names(code: CodeType) -> list[str]:
    """The names that some code, or a function inside it, may look up among the globals."""
    inner = [part for part in code.co_consts if isinstance(part, CodeType)]
    return [*code.co_names, *(name for part in inner for name in _names(part))]
