"""Folders for work in progress, which a killed process cannot leave behind for good."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from citebench._support.files import reporting_full_disk

_PREFIX = ".citebench-scratch-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty folder in `parent`, and remove it afterwards.

    Its owner holds a lock, which the system frees however the process ends. So a folder whose lock
    is free was abandoned, and is removed here.
    """
    with reporting_full_disk(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for other in parent.glob(f"{_PREFIX}*/"):
            # The lock is taken, or the folder is another user's.
            with suppress(OSError), _owning(other):
                pass
        with _owning(parent / f"{_PREFIX}{uuid4().hex}") as folder:
            folder.mkdir()
            yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    """Hold the lock of a `folder`, and remove both at the end."""
    lock_file = folder.with_name(f"{folder.name}.lock")
    lock = FileLock(lock_file)
    lock.acquire(blocking=False)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        lock_file.unlink(missing_ok=True)
