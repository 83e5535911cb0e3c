"""Where citebench keeps its files, and how it writes them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path, user_data_path

from citebench.errors import CitebenchError


def cache_dir() -> Path:
    """Holds downloads, parsed corpora, text vectors and checkpoints, all of which can be made again."""
    return Path(os.environ.get("CITEBENCH_CACHE") or user_cache_path("citebench")).expanduser()


def imports_dir() -> Path:
    """Holds imported corpora. Systems clear their cache folders, so by default it lies elsewhere."""
    if named := os.environ.get("CITEBENCH_DATA"):
        return Path(named).expanduser()
    return (cache_dir() if os.environ.get("CITEBENCH_CACHE") else user_data_path("citebench")) / "imported"


def imported() -> dict[str, Path]:
    """The file of each imported corpus, by name."""
    return {path.stem: path for path in sorted(imports_dir().glob("[!.]*.corpus"))}


def require_writable(path: Path, what: str) -> None:
    """Catch now that `what` cannot be stored in the folder `path`, not after hours of work."""
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CitebenchError(f"Cannot store {what} in {path}: {nearest} is not a folder that can be written to.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically, with the same line ends everywhere."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def digest(value: object) -> str:
    """A short hash of anything that JSON can hold, the same on every machine."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def identity(name: str | Path) -> str | None:
    """What changes when a file or folder of this name does; None if there is none."""
    if os.path.isfile(name):  # noqa: PTH113  (pathlib raises for text too long to be a name)
        with Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if os.path.isdir(name):  # noqa: PTH112
        return digest([(path.name, path.stat().st_mtime_ns) for path in sorted(Path(name).iterdir())])
    return None
