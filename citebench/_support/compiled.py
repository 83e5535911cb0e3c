"""numba's compiler, with a cache that the processes of a sweep can share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba import njit
from numba.core.caching import FunctionCache

from citebench._support.files import content_hash


def compiled(function: Callable[..., Any], inlines: Path | None = None, **options: Any) -> Any:
    """The `function`, compiled on first use with numba's `options`, to run without Python's lock.

    numba renews a cached function only when its own file changes. `inlines` names another file
    whose code it holds.
    """
    dispatcher = njit(nogil=True, **options)(function)
    # This is what `cache=True` sets, and numba has no public way to give it another class.
    dispatcher._cache = _SharedCache(function, inlines)
    return dispatcher


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """numba numbers a function's files without a lock.

    Two processes that compile it for different types may take the same number, and every later
    run would then load one's code for the other's types.
    """

    def __init__(self, function: Callable[..., Any], inlines: Path | None) -> None:
        super().__init__(function)
        self._inlined = content_hash(inlines) if inlines else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._lock():
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with self._lock():
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), self._inlined

    def _lock(self) -> FileLock:
        return FileLock(Path(self.cache_path) / "numba.lock")
