"""Hashes of a model's code, so that an edit never meets the old code's results or weights."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from citebench._support.files import content_hash, digest

CORE = "citebench"
_SUFFIXES = {".py", ".so", ".pyd"}
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_FILES_REMEMBERED = 4096
# For each module that was hashed, its spec and the hash that its file had then.
_imports: dict[str, tuple[object, str | None]] = {}


def source_files(modules: Iterable[str], also_used: Iterable[str] = ()) -> dict[str, Path]:
    """The files of the packages that hold some `modules`, and of the user's code that they import.

    The user's code is whatever is not an installed library, and what was installed together with
    one of the `modules`. What is `also_used` counts as imported. The core is never included.
    Files are keyed by their path from the top of their package.
    """
    own = {name.partition(".")[0] for name in modules} - {CORE}
    waiting = [*own, *(name.partition(".")[0] for name in also_used)]
    files: dict[str, Path] = {}
    seen = {CORE, *sys.stdlib_module_names}
    while waiting:
        package = waiting.pop()
        if package in seen:
            continue
        seen.add(package)
        if package in own or _is_users_code(package, own):
            found = package_files(package)
            files |= found
            for file in found.values():
                if file.suffix == ".py":
                    waiting += imported_by(file.read_bytes())
    return files


def package_files(package: str) -> dict[str, Path]:
    """The modules of a top-level `package` or module, by their path from its top."""
    return {
        file.relative_to(place.parent).as_posix(): file
        for place in _places(package)
        for file in (place.rglob("*") if place.is_dir() else [place])
        if file.suffix in _SUFFIXES and file.is_file() and not _is_hidden(file.relative_to(place))
    }


def hash_of(files: dict[str, Path], *, as_imported: bool = True) -> str:
    """One hash of the names and contents of some `files`; empty if there are none.

    `as_imported` takes a module that is loaded as it was when first seen, since an edit to its
    file changes nothing in this process until it is reloaded.
    """
    contents = {name: content_hash(file) for name, file in files.items()}
    if as_imported:
        contents = {name: _as_imported(name, content) for name, content in contents.items()}
    return digest(contents) if contents else ""


def _as_imported(path: str, on_disk: str | None) -> str | None:
    name = path.partition(".")[0].removesuffix("/__init__").replace("/", ".")
    # Each import or reload makes a new spec.
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or name not in _imports or _imports[name][0] is not spec:
        _imports[name] = spec, on_disk
    return _imports[name][1]


def _is_hidden(path: Path) -> bool:
    """Editors keep copies of modules under such names, as in `.ipynb_checkpoints`."""
    return any(part.startswith(".") for part in path.parts)


def _places(package: str) -> list[Path]:
    """Where a package or module lies, without importing it. One that is no file has no place."""
    try:
        spec = None if package == "__main__" else find_spec(package)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    origin = [spec.origin] if spec.has_location and spec.origin else []
    return [Path(place) for place in spec.submodule_search_locations or origin]


def _is_users_code(package: str, own: set[str]) -> bool:
    if package.startswith(f"{CORE}_") or not _is_installed(package):
        return True
    distributions = (_distributions_of(name) for name in own if _is_installed(name))
    return any(found & _distributions_of(package) for found in distributions)


def _is_installed(package: str) -> bool:
    return any(_LIBRARY_FOLDERS.intersection(place.parts) for place in _places(package))


def _distributions_of(package: str) -> set[str]:
    return set(_distributions().get(package, ()))


_distributions = cache(packages_distributions)


@lru_cache(_FILES_REMEMBERED)
def imported_by(source: bytes) -> frozenset[str]:
    """The top-level packages that some `source` text imports, also inside its functions."""
    try:
        return frozenset(name.partition(".")[0] for name in _import_names(ast.parse(source)))
    except (SyntaxError, ValueError):  # an unfinished module that the model does not use
        return frozenset()


def _import_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
