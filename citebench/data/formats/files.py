"""Finding and opening a source's files."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl

from citebench.errors import CitebenchError

_ARCHIVES = (".zip", ".7z", ".tar", ".tar.gz", ".tgz")


def files_in(paths: Sequence[Path], wanted: Callable[[Path], bool]) -> list[Path]:
    """The files among the `paths`, and the `wanted` ones at any depth of the folders among them."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise CitebenchError(f"There is no file or folder {path}.")
        inside = [file for file in sorted(path.rglob("[!.]*")) if file.is_file() and wanted(file)]
        if path.is_dir() and not inside:
            raise CitebenchError(f"{path} holds no file of this format.")
        found += inside or [path]
    for file in found:
        if file.name.lower().endswith(_ARCHIVES):
            raise CitebenchError(
                f"{file} is an archive. Unpack it first; only plain gzip is read directly."
            )
    return list(dict.fromkeys(found))


def is_data(file: Path) -> bool:
    """Whether a `file` is none of the manifests and notes that come with a download."""
    return not file.name.lower().startswith(("manifest", "readme", "license", "release_notes"))


def stem(path: Path) -> str:
    """The name of a `path` in lower case, without its suffix and any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).stem


def open_file(path: Path, mode: str = "rt") -> IO[Any]:
    """Open a `path` in this `mode`, unpacking one that is named `.gz`."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding="utf-8-sig" if mode == "rt" else None)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the `path` in what goes wrong while it is read."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise CitebenchError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or name a Parquet file .parquet."
        ) from error
    except (pl.exceptions.PolarsError, csv.Error) as error:
        raise CitebenchError(
            f"{path} cannot be read as a table: {str(error).splitlines()[0]}"
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CitebenchError(f"{path} is not a whole gzip file: {error}") from error
