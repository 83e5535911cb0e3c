"""The registered data sets, which are downloaded and parsed once."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from citebench import __version__
from citebench._support.arguments import checked
from citebench._support.files import cache_dir, digest
from citebench._support.progress import log
from citebench.data.corpus import Corpus, store
from citebench.data.corpus.store import Content
from citebench.data.datasets import mapped
from citebench.data.datasets.download import fetch_files
from citebench.data.formats import readers
from citebench.errors import CitebenchError, blame
from citebench.hooks import DatasetSpec, RemoteFile
from citebench.registry import find, load, registry


@checked
def fetch(name: str) -> Path:
    """Download and parse the data set of this `name`, and mend whatever the cache has damaged.

    Returns the file of the parsed data.
    """
    spec = find("data set", name, registry().datasets)
    if spec.format is None:
        raise CitebenchError(f"{name!r} is made on the spot and has nothing to fetch.")
    files, folder = _files_of(spec), downloads_of(spec)
    # Downloads that the user deleted are not needed while the parsed data is whole.
    present = [file for file in files if (folder / file.name).exists()]
    fetch_files(present, folder, spec.mirror_folder or name)
    content_of(spec)
    return _parsed_file(spec, files)


def content_of(spec: DatasetSpec) -> Content:
    """The data that a `spec` registers."""
    if spec.format is None:
        return readers.content_from(spec)
    reader = find("format", spec.format, registry().formats)
    files, folder = _files_of(spec), downloads_of(spec)

    def parse() -> Content:
        fetch_files(files, folder, spec.mirror_folder or spec.name)
        log.info("Reading %s", spec.name)
        content = readers.read(reader, folder)
        if isinstance(content, Corpus) and spec.last_full_year:
            return replace(content, last_full_year=spec.last_full_year)
        return content

    return parsed_once(_parsed_file(spec, files), parse)


def downloads_of(spec: DatasetSpec) -> Path:
    """The folder for the files of a data set's `spec`."""
    return cache_dir() / "downloads" / spec.name


def cache_file(name: str, source: object) -> Path:
    """Where data of this `name` is kept once parsed. `source` is anything that identifies it."""
    return cache_dir() / "corpora" / f"{name}-{digest([__version__, source])}{store.SUFFIX}"


def parsed_once(path: Path, parse: Callable[[], Content]) -> Content:
    """The data at `path`. Where that is missing or damaged, `parse` makes it."""
    if path.is_file():
        try:
            return mapped.load(path)
        except CitebenchError:
            log.warning("Warning: %s is damaged, and is made again.", path)
    content = parse()
    store.save(content, path)
    return content


def _files_of(spec: DatasetSpec) -> list[RemoteFile]:
    with blame(f"Listing the files of {spec.name!r} failed"):
        return list(load(spec)())


def _parsed_file(spec: DatasetSpec, files: list[RemoteFile]) -> Path:
    return cache_file(spec.name, [asdict(spec), [file.hashes for file in files]])
