"""Gets a data set's files, from the network or the mirror, and checks their hashes."""

import hashlib
import os
import re
import shutil
import time
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from citebench._support.files import reporting_full_disk, user_path
from citebench._support.progress import log, progress
from citebench._support.web import WebError, may_pass, request
from citebench.data.scratch import scratch_folder
from citebench.errors import CitebenchError, count_of
from citebench.hooks import RemoteFile

if TYPE_CHECKING:
    from requests import Response

RETRY_PAUSES = (0.5, 2.0, 5.0)
# Seconds to wait after each 429 in a row. GitHub's are reported to last about half an hour.
LIMIT_PAUSES = (2, 5, 15, 30, 60, 120, 300, 600, 600, 600)
RAW_HOST = "https://raw.githubusercontent.com"
ARCHIVE_HOST = "https://github.com"
# From this many files of one commit on, its archive is fetched instead.
LEAST_FILES_FOR_ARCHIVE = 100
_LONGEST_WAIT = 3600
_CONNECTIONS = 4
_TIMEOUT = 30
_BYTES_AT_ONCE = 1 << 16


def fetch_files(files: list[RemoteFile], folder: Path, mirror_folder: str) -> None:
    """Make `folder` hold all `files`. Each appears only once it is whole and its hash is right.

    With `CITEBENCH_MIRROR` set, they come from its `mirror_folder`.
    """
    missing = [file for file in files if not _matches(folder / file.name, file)]
    if not missing:
        return
    log.info("Fetching %s of %s", count_of(len(missing), "file"), folder.name)
    with scratch_folder(folder.parent) as scratch, reporting_full_disk(folder):
        fetching = _Fetching(missing, folder, scratch)
        if mirror := os.environ.get("CITEBENCH_MIRROR"):
            fetching.copy_from(user_path(mirror) / mirror_folder)
        else:
            fetching.download()


class _RateLimitError(CitebenchError):
    """The server at `url` answered 429, and asked to wait these `seconds`, or 0."""

    def __init__(self, url: str, seconds: int) -> None:
        super().__init__(
            f"Could not download {url}: the server answered 429, as it limits requests. The files "
            "so far are kept, and the same command goes on from there."
        )
        self.seconds = seconds


class _Fetching:
    """Moves the `missing` files into a `folder`, by way of a `scratch` folder."""

    def __init__(self, missing: list[RemoteFile], folder: Path, scratch: Path) -> None:
        self._missing = {file.name: file for file in missing}
        self._folder = folder
        self._scratch = scratch
        self._archives = _archives(missing)

    def copy_from(self, mirror: Path) -> None:
        for file in list(self._missing.values()):
            source = mirror / file.name
            if not source.is_file():
                raise CitebenchError(f"CITEBENCH_MIRROR is set, but there is no file {source}.")
            self._keep(file, shutil.copyfile(source, self._new_path()), str(source))

    def download(self) -> None:
        """Get all files, and wait out a server's limit for as long as each wait brings some."""
        pauses = iter(LIMIT_PAUSES)
        while self._missing:
            before = len(self._missing)
            try:
                self._download_archives()
                self._download_singly()
            except _RateLimitError as limit:
                if len(self._missing) < before:
                    pauses = iter(LIMIT_PAUSES)
                pause = next(pauses, None)
                if pause is None or limit.seconds > _LONGEST_WAIT:
                    raise
                seconds = max(pause, limit.seconds)
                left = count_of(len(self._missing), "file")
                log.warning(
                    "The server limits requests. Waiting %d s, with %s to go.", seconds, left
                )
                time.sleep(seconds)

    def _download_archives(self) -> None:
        for url, members in list(self._archives.items()):
            try:
                self._unpack(_download(url, self._new_path()), members, url)
            except (WebError, BadZipFile, zlib.error) as fault:
                log.warning("Warning: %s cannot be used (%s), so files come singly.", url, fault)
            del self._archives[url]

    def _unpack(self, path: Path, members: dict[str, RemoteFile], url: str) -> None:
        with ZipFile(path) as archive:
            for member in archive.namelist():
                # All lie in one folder, which is named after the repository and the commit.
                if file := members.get(member.partition("/")[2]):
                    unpacked = self._new_path()
                    with archive.open(member) as source, unpacked.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    # An archive may have other line ends than the raw file, which then follows.
                    if _matches(unpacked, file):
                        self._keep(file, unpacked, url)

    def _download_singly(self) -> None:
        files = list(self._missing.values())
        title = f"Fetching {self._folder.name}"
        with progress(title, len(files)) as bar, ThreadPoolExecutor(_CONNECTIONS) as pool:
            for _ in pool.map(self._download_one, files):
                bar.advance()

    def _download_one(self, file: RemoteFile) -> None:
        try:
            self._keep(file, _download(file.url, self._new_path()), file.url)
        except WebError as fault:
            raise CitebenchError(
                f"Could not download {file.url}: the server {fault}. Check the network, or set "
                "CITEBENCH_MIRROR to a folder that holds the files."
            ) from fault

    def _new_path(self) -> Path:
        return self._scratch / uuid4().hex

    def _keep(self, file: RemoteFile, path: Path, source: str) -> None:
        if not _matches(path, file):
            expected = file.hashes[0]
            raise CitebenchError(
                f"{source} has the wrong hash: expected {expected}, found {_hash(path, expected)}. "
                "The file is damaged or has changed, and was not kept."
            )
        target = self._folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
        del self._missing[file.name]


def _archives(files: list[RemoteFile]) -> dict[str, dict[str, RemoteFile]]:
    """The address of each commit's archive that is worth fetching, with its files by path.

    GitHub limits requests for raw files. It keeps the content of a commit's archive stable, but not
    its bytes, so only the files inside are checked.
    """
    raw_file = re.compile(rf"{re.escape(RAW_HOST)}/([^/]+/[^/]+)/([0-9a-f]{{40}})/(.+)")
    archives = defaultdict[str, dict[str, RemoteFile]](dict)
    for file in files:
        if found := raw_file.fullmatch(file.url):
            repository, commit, path = found.groups()
            archives[f"{ARCHIVE_HOST}/{repository}/archive/{commit}.zip"][unquote(path)] = file
    return {
        url: inside for url, inside in archives.items() if len(inside) >= LEAST_FILES_FOR_ARCHIVE
    }


def _download(url: str, path: Path) -> Path:
    def keep(response: "Response") -> Path:
        with path.open("wb") as file:
            file.writelines(response.iter_content(_BYTES_AT_ONCE))
        return path

    def is_brief(response: "Response") -> bool:
        return may_pass(response) and response.status_code != HTTPStatus.TOO_MANY_REQUESTS

    try:
        return request("GET", url, keep, RETRY_PAUSES, passing=is_brief, timeout=_TIMEOUT)
    except WebError as fault:
        if fault.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise _RateLimitError(url, fault.retry_after) from fault
        raise


def _hash(path: Path, like: str) -> str:
    """The hash of a file, of the same kind as the hash that it is `like`."""
    kind = like.partition(":")[0]
    start = hashlib.new("sha1" if kind == "git-blob" else kind)
    if kind == "git-blob":
        start.update(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


def _matches(path: Path, file: RemoteFile) -> bool:
    return path.is_file() and any(_hash(path, expected) == expected for expected in file.hashes)
