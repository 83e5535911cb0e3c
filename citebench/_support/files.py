"""Where citebench keeps its files, how it writes them, and how it tells that they changed."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path, user_data_path

from citebench.errors import CitebenchError

_DIGEST_LENGTH = 16
# Libraries written in Rust or C report these faults under types of their own, but in these words.
_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
_LEAST_FREE_BYTES = 1 << 20


def user_path(given: str | Path) -> Path:
    """The path that a user has `given`, with `~` expanded. A second call changes nothing."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111  (pathlib raises for an unknown user)
    # pathlib drops the dot of `./~`, which the next caller would then take for the home folder.
    return path.absolute() if str(path).startswith("~") else path


def cache_dir() -> Path:
    """Holds downloads, parsed corpora, text vectors and checkpoints, which can be made again."""
    return user_path(os.environ.get("CITEBENCH_CACHE") or user_cache_path("citebench"))


def imports_dir() -> Path:
    """Holds imported corpora. Systems clear their cache folders, so it lies elsewhere."""
    if named := os.environ.get("CITEBENCH_DATA"):
        return user_path(named)
    parent = cache_dir() if os.environ.get("CITEBENCH_CACHE") else user_data_path("citebench")
    return parent / "imported"


def imported() -> dict[str, Path]:
    """The file of each imported corpus, by name."""
    return {path.stem: path for path in sorted(imports_dir().glob("[!.]*.corpus"))}


def require_writable(path: Path, what: str) -> None:
    """Catch now that `what` cannot be stored in the folder `path`, not after hours of work."""
    nearest = _nearest_existing(path)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CitebenchError(
            f"Cannot store {what} in {path}: {nearest} is not a folder that can be written to."
        )


@contextmanager
def reporting_full_disk(path: Path) -> Iterator[None]:
    """Within it, running out of room while `path` is written becomes one message."""
    try:
        yield
    except CitebenchError:
        raise
    except Exception as error:
        cause = next((words for words in _NO_ROOM if words in str(error)), None)
        if not cause and shutil.disk_usage(_nearest_existing(path)).free >= _LEAST_FREE_BYTES:
            raise
        raise CitebenchError(
            f"There is no room on the disk to write {path} ({cause or _NO_ROOM[0]}). "
            "Free some space, and try again."
        ) from error


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        with reporting_full_disk(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` as UTF-8, atomically, with the same line ends everywhere."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def digest(value: object) -> str:
    """A short hash of `value`, which is anything that JSON can hold. All machines give the same."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_DIGEST_LENGTH]


def content_hash(name: str | Path) -> str | None:
    """A hash of the file or the whole folder of this `name`; None if there is neither."""
    if os.path.isfile(name):  # noqa: PTH113  (pathlib raises for text too long to be a name)
        with Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if os.path.isdir(name):  # noqa: PTH112
        files = sorted(path for path in Path(name).rglob("*") if path.is_file())
        return digest([(path.relative_to(name).as_posix(), content_hash(path)) for path in files])
    return None


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())
