"""A hash of a class as it stands in memory, since one from a notebook has no file to hash."""

import dis
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

from pydantic import BaseModel

from citebench._support.files import digest

_CONSTANTS = (NoneType, bool, int, float, complex, str, bytes, range, Path)
_LOADS_A_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
# For the hash of a class as a run left it, the hash that it had before.
_before_runs: dict[str, str] = {}


class Definition:
    """The code of a class, `model_type`, with the functions, classes and values that it names.

    Attributes
    ----------
    hash
        The same in any process that defines the class in the same way.
    modules
        The other modules that it uses. Their content is not in the hash.
    """

    def __init__(self, model_type: type) -> None:
        self._model_type = model_type
        # The objects are kept, since a new one could take the id of one that is gone.
        self._seen: dict[int, object] = {}
        self.modules: set[str] = set()
        self._present = digest(self._describe(model_type))
        self.hash = _before_runs.get(self._present, self._present)

    def disregard_changes(self) -> None:
        """Call it after the class's code ran. A cache or log that it filled is no edit."""
        _before_runs.setdefault(Definition(self._model_type)._present, self.hash)

    def _describe(self, value: Any) -> object:
        """`value` as something that JSON can hold, with no address in it."""
        if isinstance(value, _CONSTANTS):
            return repr(value)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, tuple):
            return [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self._describe(item)) for item in value)
        if id(value) in self._seen:
            return "as above"
        self._seen[id(value)] = value
        return self._describe(self._parts(value))

    def _parts(self, value: Any) -> tuple[Any, ...]:
        """What an object that may refer back to itself is made of."""
        match value:
            case list():
                return tuple(value)
            case Mapping():
                return tuple(value.items())
            case CodeType():
                return value.co_code, value.co_names, value.co_consts
            case property():
                return value.fget, value.fset
            case cached_property():
                return (value.func,)
            case partial():
                return value.func, value.args, value.keywords
            case MethodType():
                return value.__func__, value.__self__
            case FunctionType():
                return self._of_function(value)
            case type():
                return self._of_class(value)
        if isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_clear"):
            return (value.__wrapped__,)
        if type(value).__module__ == self._model_type.__module__:
            return type(value), getattr(value, "__dict__", None)
        return type(value), _state_of(value)

    def _of_function(self, function: FunctionType) -> tuple[Any, ...]:
        """A factory or decorator keeps its arguments in the closure, whoever wrote it."""
        enclosed = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                enclosed.append(cell.cell_contents)
        known, code = function.__globals__, function.__code__
        if known.get("__name__") != self._model_type.__module__:
            self.modules.add(known.get("__name__", ""))
            return known.get("__name__"), code.co_qualname, *enclosed
        self.modules.update(_arguments_of({"IMPORT_NAME"}, code))
        names = _arguments_of(_LOADS_A_GLOBAL, code)
        named = [(name, known[name]) for name in names if name in known]
        return code, function.__defaults__, function.__kwdefaults__, *enclosed, *named

    def _of_class(self, kind: type) -> tuple[Any, ...]:
        if kind.__module__ != self._model_type.__module__:
            self.modules.add(kind.__module__)
            return kind.__module__, kind.__qualname__
        # Python and pydantic keep their own books under names such as these.
        members = [
            (name, member)
            for name, member in vars(kind).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        ]
        if issubclass(kind, BaseModel):
            members += [(name, field.default) for name, field in kind.model_fields.items()]
        return *kind.__bases__, *members


def _arguments_of(operations: set[str], code: CodeType) -> Iterator[str]:
    """The names that some operations take in this code, or in a function inside it."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _arguments_of(operations, inner)


def _state_of(value: object) -> str | None:
    """A hash of a library's object, such as an array or an estimator; None if it has no pickle."""
    import joblib  # slow to import, and few classes name such an object

    with suppress(Exception):
        return joblib.hash(value)
    return None
