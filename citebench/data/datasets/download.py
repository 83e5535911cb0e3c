"""Gets a data set's files, from the network or the mirror, and checks their hashes."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from requests import Response

from citebench._support.files import atomic
from citebench._support.progress import log, progress
from citebench._support.web import WebError, request
from citebench.errors import CitebenchError
from citebench.hooks import RemoteFile

RETRY_PAUSES = (0.5, 2.0, 5.0)
_CONNECTIONS = 4


def fetch_files(files: list[RemoteFile], folder: Path, mirror_folder: str) -> None:
    """Make `folder` hold every file. A file appears only once it is whole and its hash is right."""
    missing = [
        file
        for file in files
        if not ((folder / file.name).is_file() and _matches(folder / file.name, file))
    ]
    title = f"Fetching {len(missing):,} files of {folder.name}"
    if missing:
        log.info("%s", title)
    with progress(title, len(missing)) as bar, ThreadPoolExecutor(_CONNECTIONS) as pool:
        for _ in pool.map(lambda file: _fetch(file, folder, mirror_folder), missing):
            bar.advance()


def _fetch(file: RemoteFile, folder: Path, mirror_folder: str) -> None:
    with atomic(folder / file.name) as scratch:
        if mirror := os.environ.get("CITEBENCH_MIRROR"):
            source = str(Path(mirror).expanduser() / mirror_folder / file.name)
            if not Path(source).is_file():
                raise CitebenchError(f"CITEBENCH_MIRROR is set, but there is no file {source}.")
            shutil.copyfile(source, scratch)
        else:
            _download(source := file.url, scratch)
        if not _matches(scratch, file):
            raise CitebenchError(
                f"{source} has the wrong hash: expected {file.hashes[0]}, found "
                f"{_hash(scratch, file.hashes[0])}. The file is damaged or has changed, and was not kept."
            )


def _hash(path: Path, like: str) -> str:
    kind = like.partition(":")[0]
    start = (
        hashlib.sha1(b"blob %d\0" % path.stat().st_size)
        if kind == "git-blob"
        else hashlib.new(kind)
    )
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


def _matches(path: Path, file: RemoteFile) -> bool:
    return any(_hash(path, expected) == expected for expected in file.hashes)


def _download(url: str, path: Path) -> None:
    def keep(response: Response) -> None:
        with path.open("wb") as file:
            file.writelines(response.iter_content(1 << 16))

    try:
        request("GET", url, keep, RETRY_PAUSES, timeout=30)
    except WebError as fault:
        raise CitebenchError(
            f"Could not download {url}: the server {fault}. Check the network, or set CITEBENCH_MIRROR "
            "to a folder that holds the files."
        ) from fault
