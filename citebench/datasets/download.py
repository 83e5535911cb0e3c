"""Gets a data set's files, from the network or the mirror, and checks their hashes."""

import hashlib
import os
import shutil
import time
from pathlib import Path
from urllib.parse import urlsplit

import requests

from citebench.errors import CitebenchError
from citebench.files import atomic
from citebench.hooks import RemoteFile
from citebench.progress import log, progress

RETRY_PAUSES = (0.5, 2.0, 5.0)
_TIMEOUT_SECONDS = 30
_PASSING_FAULTS = {408, 429, 500, 502, 503, 504}


def fetch_files(files: list[RemoteFile], folder: Path, mirror_folder: str) -> None:
    """Make `folder` hold every file. A file appears only once it is whole and its hash is right."""
    mirror = os.environ.get("CITEBENCH_MIRROR")
    missing = [file for file in files if not ((folder / file.name).is_file() and _matches(folder / file.name, file))]
    for number, file in enumerate(missing, 1):
        with atomic(folder / file.name) as scratch:
            if mirror:
                source = str(Path(mirror).expanduser() / mirror_folder / file.name)
                if not Path(source).is_file():
                    raise CitebenchError(f"CITEBENCH_MIRROR is set, but there is no file {source}.")
                shutil.copyfile(source, scratch)
            else:
                source = file.url
                _download(file.url, scratch, f"Downloading {file.name} ({number} of {len(missing)})")
            if not _matches(scratch, file):
                raise CitebenchError(
                    f"{source} has the wrong hash: expected {file.hashes[0]}, found "
                    f"{_hash(scratch, file.hashes[0])}. The file is damaged or has changed, and was not kept."
                )


def _hash(path: Path, like: str) -> str:
    kind = like.partition(":")[0]
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if kind == "git-blob" else hashlib.new(kind)
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


def _matches(path: Path, file: RemoteFile) -> bool:
    return any(_hash(path, expected) == expected for expected in file.hashes)


def _download(url: str, path: Path, title: str) -> None:
    log.info("%s", title)
    for pause in (*RETRY_PAUSES, None):
        try:
            _stream(url, path, title)
            return
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            if pause is None or (status and status not in _PASSING_FAULTS):
                cause = f"the server answered {status}" if status else f"no connection to {urlsplit(url).hostname}"
                raise CitebenchError(
                    f"Could not download {url}: {cause}. Check the network, or set CITEBENCH_MIRROR "
                    "to a folder that holds the files."
                ) from error
            time.sleep(pause)


def _stream(url: str, path: Path, title: str) -> None:
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as file:
        response.raise_for_status()
        # With a content encoding, the stated length is not that of the file.
        size = None if "Content-Encoding" in response.headers else response.headers.get("Content-Length")
        with progress(title, int(size) if size else None) as bar:
            for chunk in response.iter_content(1 << 16):
                bar.advance(file.write(chunk))
