"""Opens a data set by name or path."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from citebench import __version__
from citebench._support.files import cache_dir, digest, imported
from citebench._support.progress import log
from citebench.data.corpus import Corpus, store
from citebench.data.corpus.build import check_last_full_year
from citebench.data.corpus.store import Content
from citebench.data.datasets.download import fetch_files
from citebench.data.formats.batch import Reading, gather
from citebench.data.formats.pst import source_files
from citebench.errors import CitebenchError, blame, unknown_name
from citebench.hooks import DatasetSpec, Spec
from citebench.registry import find, load, registry

AnyContent = TypeVar("AnyContent", bound=Content)
_PATH_FORMATS = {"corpus": "csv", "documents": "tei", "sentiments": "polarities"}


@dataclass(frozen=True)
class Dataset(Generic[AnyContent]):
    """A corpus with its name and, if it has them, its default years."""

    name: str
    corpus: AnyContent
    horizon: int | None = None
    test_year: int | None = None
    credit: str = ""
    cohorts: int = 1


Data = str | Path | Content | Dataset[Any]


def open_dataset(
    data: Data, last_full_year: int | None = None, *, holds: str | None = None
) -> Dataset[Any]:
    """Open a registered or imported name, or else a path; `./name` is always a path.

    `holds` is the kind of data that is wanted. Without it, a path and `demo` mean papers and citations.
    """
    dataset = _open(data, holds)
    corpus = dataset.corpus
    if holds and not isinstance(corpus, store.KINDS[holds]):
        raise _for_other_tasks(dataset.name, store.kind_of(corpus))
    if (
        last_full_year is None
        or not isinstance(corpus, Corpus)
        or last_full_year == corpus.last_full_year
    ):
        return dataset
    check_last_full_year(last_full_year, corpus.first_counted_year, corpus.last_year)
    return replace(dataset, corpus=replace(corpus, last_full_year=last_full_year), test_year=None)


def _for_other_tasks(name: str, holds: str) -> CitebenchError:
    tasks = [task.name for task in registry().tasks if task.holds == holds]
    return CitebenchError(
        f"The data set {name!r} is not for this task. It is for: {', '.join(tasks)}."
    )


def _open(data: Data, holds: str | None) -> Dataset[Any]:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Content):
        return Dataset("corpus", data)
    if not isinstance(data, str | Path):
        raise CitebenchError(
            f"The data is a {type(data).__name__}. Give a name, a path, or what build_corpus returns."
        )
    if named := [spec for spec in registry().datasets if spec.name == data]:
        spec = next((spec for spec in named if holds in {None, spec.holds}), None)
        if spec is None:
            raise _for_other_tasks(named[0].name, named[0].holds)
        content = store.load(fetch(spec.name)) if spec.format else _content_from(spec)
        return Dataset(spec.name, content, spec.horizon, spec.test_year, spec.credit, spec.cohorts)
    path = imported().get(data) if isinstance(data, str) else None
    path = path or Path(os.path.expanduser(data))  # noqa: PTH111  (pathlib raises for an unknown user)
    if not data or not os.path.exists(path):  # noqa: PTH110  (and for text too long to be a name)
        raise unknown_name(
            "data set or path",
            str(data),
            [*(spec.name for spec in registry().datasets), *imported()],
        )
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    if path.suffix == store.SUFFIX and path.is_file():
        return Dataset(name, store.load(path))
    format_name = _PATH_FORMATS[holds or "corpus"]
    if holds != "documents" or path.is_file():
        return Dataset(name, _read(format_name, path))
    # Thousands of XML files take a while, so they are parsed once.
    stamps = [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for file in source_files(path)
    ]
    return Dataset(name, store.load(_parsed(name, stamps, lambda: _read(format_name, path))))


def _read(format_name: str, path: Path) -> Content:
    spec = find("format", format_name, registry().formats)
    if not spec.streams:
        return _content_from(spec, path)
    with blame(f"Reading with {spec.name!r} failed"):
        return gather(load(spec)([path], Reading()))


def _content_from(spec: Spec, *arguments: Path) -> Content:
    with blame(f"Reading with {spec.name!r} failed"):
        content = load(spec)(*arguments)
    if not isinstance(content, Content):
        raise CitebenchError(f"{spec.target} returned {type(content).__name__}, not a Corpus.")
    return content


def _parsed(name: str, source: object, parse: Callable[[], Content]) -> Path:
    path = cache_dir() / "corpora" / f"{name}-{digest([__version__, source])}{store.SUFFIX}"
    if not path.is_file():
        store.save(parse(), path)
    return path


def fetch(name: str) -> Path:
    """Download, check and parse a named data set, once. Returns the file of the parsed corpus."""
    spec: DatasetSpec = find("data set", name, registry().datasets)
    if (format_name := spec.format) is None:
        raise CitebenchError(f"{name!r} is made on the spot and has nothing to fetch.")
    files = load(spec)()

    def parse() -> Content:
        downloads = cache_dir() / "downloads" / name
        fetch_files(files, downloads, spec.mirror_folder or name)
        log.info("Reading %s", name)
        content = _read(format_name, downloads)
        if isinstance(content, Corpus) and spec.last_full_year:
            return replace(content, last_full_year=spec.last_full_year)
        return content

    return _parsed(name, [asdict(spec), [file.hashes for file in files]], parse)
