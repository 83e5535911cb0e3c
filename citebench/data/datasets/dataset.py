"""Opens a data set by name or path."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from citebench._support.arguments import checked
from citebench._support.files import imported, user_path
from citebench._support.frames import Frame, as_frame, is_frame
from citebench._support.progress import log
from citebench.data.corpus import Corpus, store
from citebench.data.corpus.assembly import with_last_full_year
from citebench.data.corpus.assembly.unchecked import doubt_about
from citebench.data.corpus.store import Content
from citebench.data.datasets import mapped
from citebench.data.datasets.named import cache_file, content_of, parsed_once
from citebench.data.formats import readers
from citebench.data.formats.advice import advising_import, advising_lookup
from citebench.data.formats.pst import source_files
from citebench.data.formats.selection import select
from citebench.errors import CitebenchError, unknown_name
from citebench.hooks import DatasetSpec
from citebench.registry import find, registry

AnyContent = TypeVar("AnyContent", bound=Content)
_PATH_FORMATS = {"documents": "tei", "sentiments": "polarities"}
# The name of data that comes from memory.
_UNNAMED = "corpus"


@dataclass(frozen=True)
class Dataset(Generic[AnyContent]):
    """Data with its name and its defaults.

    Attributes
    ----------
    name
        What results are filed under.
    corpus
        The data: a `Corpus`, `Documents` or `Sentiments`.
    horizon, test_year
        The defaults of the forecasting tasks, if it has any.
    credit
        Who made it.
    cohorts
        How many years of new papers `cold-start` tests, up to the test year.
    first_test_year
        The default test year of the `valid` split, if that is another.
    """

    name: str
    corpus: AnyContent
    horizon: int | None = None
    test_year: int | None = None
    credit: str = ""
    cohorts: int = 1
    first_test_year: int | None = None

    @cached_property
    def fingerprint(self) -> str:
        """The hash of the data's content, worked out once."""
        return mapped.stored_fingerprint(self.corpus) or self.corpus.fingerprint()


Data = str | Path | Content | Dataset[Any] | Frame


@checked
def open_dataset(
    data: Data, last_full_year: int | None = None, *, holds: str | None = None
) -> Dataset[Any]:
    """Open data, and return it with its name and its default years.

    Parameters
    ----------
    data
        A registered or imported name, or else a path; `./name` is always a path. Or a corpus, or a
        polars or pandas data frame, which is read like a file of its content.
    last_full_year
        The last year whose citations are complete, instead of the data's own.
    holds
        The kind of data that is wanted: `corpus`, `documents` or `sentiments`. Without it, a path
        and `demo` mean papers and citations.
    """
    if holds is not None and holds not in store.KINDS:
        raise unknown_name("kind of data", holds, store.KINDS)
    dataset = _open(data, holds, last_full_year)
    content = dataset.corpus
    if holds and not isinstance(content, store.KINDS[holds]):
        raise _for_other_tasks(dataset.name, store.kind_of(content))
    if not isinstance(content, Corpus) or last_full_year in {None, content.last_full_year}:
        return dataset
    corpus = with_last_full_year(content, last_full_year)
    mapped.share_fingerprint(content, corpus)
    return replace(dataset, corpus=corpus, test_year=None, first_test_year=None)


def _for_other_tasks(name: str, holds: str) -> CitebenchError:
    tasks = [task.name for task in registry().tasks if task.holds == holds]
    return CitebenchError(
        f"The data set {name!r} is not for this task. It is for: {', '.join(tasks)}."
    )


def _open(data: Data, holds: str | None, last_full_year: int | None) -> Dataset[Any]:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Content):
        return Dataset(_UNNAMED, data)
    if is_frame(data) and holds != "documents":
        return Dataset(_UNNAMED, _read(as_frame(data, "The data frame"), holds, last_full_year))
    if not isinstance(data, str | Path):
        given = "" if holds == "documents" else " a data frame,"
        raise CitebenchError(
            f"The data has the type {type(data).__name__}. Give a name, a path,{given} or what "
            "build_corpus or open_dataset returns."
        )
    if named := [spec for spec in registry().datasets if spec.name == data]:
        return _open_registered(named, holds)
    if isinstance(data, str) and data in imported():
        return _open_stored(data, imported()[data])
    path = user_path(data)
    if not data or not os.path.exists(path):  # noqa: PTH110  (pathlib raises for overlong text)
        names = [*(spec.name for spec in registry().datasets), *imported()]
        raise unknown_name("data set or path", str(data), names)
    return _open_path(path, holds, last_full_year)


def _open_registered(named: list[DatasetSpec], holds: str | None) -> Dataset[Any]:
    spec = next((spec for spec in named if holds in {None, spec.holds}), None)
    if spec is None:
        raise _for_other_tasks(named[0].name, named[0].holds)
    return Dataset(
        spec.name,
        content_of(spec),
        spec.horizon,
        spec.test_year,
        spec.credit,
        spec.cohorts,
        spec.first_test_year,
    )


def _open_stored(name: str, path: Path) -> Dataset[Any]:
    content = mapped.load(path)
    if not isinstance(content, Corpus) or store.was_checked(path):
        return Dataset(name, content)
    if doubt := doubt_about(content):
        log.warning(
            f"Warning: an earlier citebench may have misread {name!r}, since {doubt}. "
            "Import it again before you rely on a result."
        )
    return Dataset(name, content)


def _open_path(path: Path, holds: str | None, last_full_year: int | None) -> Dataset[Any]:
    name = path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    if path.suffix == store.SUFFIX and path.is_file():
        return _open_stored(name, path)
    if holds != "documents" or path.is_file():
        return Dataset(name, _read(path, holds, last_full_year))
    # Thousands of XML files take a while, so they are parsed once.
    stamps = [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for file in source_files(path)
    ]
    return Dataset(name, parsed_once(cache_file(name, stamps), lambda: _read(path, holds)))


def _read(source: Path | Frame, holds: str | None, last_full_year: int | None = None) -> Content:
    if holds in _PATH_FORMATS:
        return readers.read(find("format", _PATH_FORMATS[holds], registry().formats), source)
    with advising_import(source):
        selection = select([source])
    for sentence in selection.found:
        log.info(sentence)
    with advising_lookup([source]), advising_import(source):
        return readers.read(selection.spec, *selection.sources, last_full_year=last_full_year)
