"""Opens a data set by name or path."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from citebench import __version__
from citebench.corpus import Corpus, store
from citebench.datasets.download import fetch_files
from citebench.errors import CitebenchError, blame, unknown_name
from citebench.files import cache_dir, digest
from citebench.hooks import DatasetSpec, Spec
from citebench.progress import log
from citebench.registry import find, load, registry


@dataclass(frozen=True)
class Dataset:
    """A corpus with its name and, if it has them, its default years."""

    name: str
    corpus: Corpus
    horizon: int | None = None
    test_year: int | None = None
    credit: str = ""
    cohorts: int = 1


Data = str | Path | Corpus | Dataset


def open_dataset(data: Data, last_full_year: int | None = None) -> Dataset:
    """Open a data set. A registered name wins over a folder of that name; `./name` means the folder."""
    dataset = _open(data)
    corpus = dataset.corpus
    if last_full_year is None or last_full_year == corpus.last_full_year:
        return dataset
    if not corpus.years[0] <= last_full_year <= corpus.years[-1]:
        raise CitebenchError(
            f"The last full year cannot be {last_full_year}: the papers span {corpus.years[0]}-{corpus.years[-1]}."
        )
    return replace(dataset, corpus=replace(corpus, last_full_year=last_full_year), test_year=None)


def _open(data: Data) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Corpus):
        return Dataset("corpus", data)
    specs = {spec.name: spec for spec in registry().datasets}
    if isinstance(data, str) and data in specs:
        spec = specs[data]
        corpus = store.load(fetch(data)) if spec.format else _corpus_from(spec)
        return Dataset(data, corpus, spec.horizon, spec.test_year, spec.credit, spec.cohorts)
    folder = Path(os.path.expanduser(data))  # noqa: PTH111  (pathlib raises for an unknown user)
    if folder.is_file():
        raise CitebenchError(f"{folder} is a file. Name the folder that holds papers.csv and citations.csv.")
    if not data or not folder.is_dir():
        raise unknown_name("data set or folder", str(data), specs)
    return Dataset(folder.resolve().name, _read("csv", folder))


def _read(format_name: str, folder: Path) -> Corpus:
    return _corpus_from(find("format", format_name, registry().formats), folder)


def _corpus_from(spec: Spec, *arguments: Path) -> Corpus:
    with blame(f"Reading with {spec.name!r} failed"):
        corpus = load(spec)(*arguments)
    if not isinstance(corpus, Corpus):
        raise CitebenchError(f"{spec.target} returned {type(corpus).__name__}, not a Corpus.")
    return corpus


def fetch(name: str) -> Path:
    """Download, check and parse a named data set, once. Returns the folder of the parsed corpus."""
    spec: DatasetSpec = find("data set", name, registry().datasets)
    if spec.format is None:
        raise CitebenchError(f"{name!r} is made on the spot and has nothing to fetch.")
    files = load(spec)()
    parsed = cache_dir() / "corpora" / f"{name}-{digest([__version__, asdict(spec), [file.hashes for file in files]])}"
    if not store.is_stored(parsed):
        downloads = cache_dir() / "downloads" / name
        fetch_files(files, downloads, spec.mirror_folder or name)
        log.info("Reading %s", name)
        corpus = _read(spec.format, downloads)
        store.save(replace(corpus, last_full_year=spec.last_full_year or corpus.last_full_year), parsed)
    return parsed


def info(data: Data, *, last_full_year: int | None = None) -> dict[str, Any]:
    """Facts about a data set: its size, years, what was dropped, and how full each column is."""
    dataset = open_dataset(data, last_full_year)
    corpus = dataset.corpus
    filled = corpus.papers.select(
        pl.col("title", "abstract", "venue").is_not_null().mean(),
        (pl.col("authors", "affiliations", "keywords").list.len() > 0).mean(),
    )
    return {
        "name": dataset.name,
        "simulated": corpus.simulated,
        "papers": len(corpus),
        "citations": corpus.citations.height,
        "first_year": int(corpus.years[0]),
        "last_year": int(corpus.years[-1]),
        "last_full_year": corpus.last_full_year,
        "dropped_citations": asdict(corpus.dropped),
        "coverage": filled.row(0, named=True),
        "fingerprint": corpus.fingerprint(),
        "credit": dataset.credit,
        "remarks": corpus.remarks(),
    }
