"""One table from a CSV or Parquet file, as people save them."""

import csv
import gzip
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any

import polars as pl

from citebench._support.progress import log
from citebench.data.corpus.build import require_columns
from citebench.errors import CitebenchError, first_few

SUFFIXES = (".csv", ".tsv", ".parquet")
MAX_TITLE_LINES = 50
MAX_CELL_CHARS = 10_000_000
_MAX_HEADER_CHARS = 100_000
_SEPARATORS = ",;\t|"
_CELLS_AT_ONCE = 200_000


def read_table(path: Path, required: tuple[str, ...]) -> pl.DataFrame:
    """Read a table, with its column names in lower_snake_case. CSV cells stay text."""
    return pl.concat(table_chunks(path, required), rechunk=True)


def table_chunks(
    path: Path, required: tuple[str, ...], expected: Collection[str] = ()
) -> Iterator[pl.DataFrame]:
    """The same in pieces, the first of them empty. `expected` are further names that tell the header from a title."""
    if not path.is_file():
        raise CitebenchError(f"There is no file {path}.")
    if path.suffix.lower() in {".xlsx", ".xls", ".ods"}:
        raise CitebenchError(f"{path} is a workbook. Save its sheet as 'CSV UTF-8'.")
    with reading(path):
        chunks = (
            _parquet_chunks(path)
            if path.suffix.lower() == ".parquet"
            else _csv_chunks(path, {*required, *expected})
        )
        require_columns(empty := next(chunks), required, str(path))
        yield empty
        yield from chunks


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(SUFFIXES)


def open_file(path: Path, mode: str = "rt") -> IO[Any]:
    """Open a file, unpacking one that is named `.gz`."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding="utf-8-sig" if mode == "rt" else None)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong while it is read."""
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


def snake_case(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def _column_names(headers: list[str], path: Path) -> list[str]:
    names = [snake_case(header) or f"column_{number}" for number, header in enumerate(headers, 1)]
    seen = set()
    for name in names:
        if name in seen:
            raise CitebenchError(f"{path} has two columns named {name!r}.")
        seen.add(name)
    return names


def _parquet_chunks(path: Path) -> Iterator[pl.DataFrame]:
    table = pl.scan_parquet(path, glob=False)
    headers = table.collect_schema().names()
    table = table.rename(dict(zip(headers, _column_names(headers, path), strict=True)))
    yield table.clear().collect()
    size = _CELLS_AT_ONCE * 10 // max(1, len(headers))
    for start in range(0, table.select(pl.len()).collect().item(), size):
        yield table.slice(start, size).collect()


def _find_header(path: Path, known: set[str]) -> tuple[int, str, list[str]]:
    """The line that names most of the known columns: its number, separator and cells."""
    with open_file(path) as file:
        lines = list(
            islice(iter(lambda: file.readline(_MAX_HEADER_CHARS), ""), MAX_TITLE_LINES + 1)
        )
    readings = {
        (number, separator): next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        if line.strip()
    }
    if not readings:
        raise CitebenchError(f"{path} is empty.")

    def fit(place: tuple[int, str]) -> tuple[int, int, int]:
        return len(known & set(map(snake_case, readings[place]))), -place[0], len(readings[place])

    number, separator = max(readings, key=fit)
    cells, above = readings[number, separator], readings.get((number - 1, separator), [])
    # Scopus writes the years one line up, and their totals where their names belong.
    pairs = list(zip_longest(above, cells, fillvalue=""))
    if (
        sum(
            bool(re.fullmatch(r"\d{4}", upper.strip())) and not re.search(r"[^\d\s,.]", own)
            for upper, own in pairs
        )
        > 2
    ):
        cells = [own if re.search(r"[^\d\s,.]", own) else upper for upper, own in pairs]
    return number, separator, cells


def _csv_chunks(path: Path, known: set[str]) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    header_line, separator, headers = _find_header(path, known)
    schema = dict.fromkeys(_column_names(headers, path), pl.String)
    yield pl.DataFrame(schema=schema)
    with open_file(path) as file:
        rows = _rows(
            islice(file, header_line + 1, None), separator, len(schema), path, header_line + 1
        )
        while chunk := list(islice(rows, _CELLS_AT_ONCE // len(schema) + 1)):
            yield pl.DataFrame(list(zip(*chunk, strict=True)), schema=schema, orient="col")


def _rows(
    lines: Iterable[str], separator: str, width: int, path: Path, skipped: int
) -> Iterator[list[str]]:
    # Unlike polars' parser, this one takes a bare quote in a title as text and knows its line.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finished, short = 0, []
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise csv.Error(
                        f"{len(cells)} cells under {width} headers. Quote cells that hold {separator!r}"
                    )
                if len(cells) < width and "".join(cells).strip():
                    short.append(skipped + finished + 1)
                cells = (cells + [""] * width)[:width]
            if "".join(cells).strip():
                yield cells
            finished = reader.line_num
    except csv.Error as error:
        raise CitebenchError(
            f"{path}, line {skipped + finished + 1}, is not valid CSV: {error}."
        ) from error
    if short:
        log.warning(
            "Warning: %s has rows with too few cells, read as empty at the end: line %s.",
            path,
            first_few(short),
        )
