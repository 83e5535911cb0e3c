"""Which files opening a data set reads, so that no output replaces one."""

import os
from pathlib import Path

from citebench._support.files import cache_dir, imported, user_path
from citebench._support.outputs import same_file
from citebench.data.datasets.named import downloads_of
from citebench.data.formats import polarities, pst, selection
from citebench.registry import registry

_TAKES = {"corpus": selection.takes, "documents": pst.takes, "sentiments": polarities.takes}


def is_input(path: Path, data: object, holds: str = "corpus") -> bool:
    """Whether opening `data` reads the file at `path`, or would read it if it existed.

    `data` is anything that `open_dataset` takes, and `holds` the kind that it is opened for.
    """
    if not isinstance(data, str | Path):
        return False
    if named := [spec for spec in registry().datasets if spec.name == data]:
        folders = [cache_dir() / "corpora", *map(downloads_of, named)]
        if mirror := os.environ.get("CITEBENCH_MIRROR"):
            folders += [user_path(mirror) / (spec.mirror_folder or spec.name) for spec in named]
        return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
    if isinstance(data, str) and data in imported():
        return same_file(path, imported()[data])
    source = user_path(data)
    if not os.path.exists(source):  # noqa: PTH110  (pathlib raises for text too long to be a name)
        return False
    if not source.is_dir():
        return same_file(path, source)
    folder, takes = source.resolve(), _TAKES[holds]
    if takes(folder, path.parent.resolve() / path.name):
        return True
    # A file of the folder may be a link to it.
    return any(same_file(path, file) and takes(folder, file) for file in folder.rglob("*"))
