"""One table from a CSV or Parquet file, as people save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from citebench.corpus.build import require_columns
from citebench.errors import CitebenchError, first_few
from citebench.progress import log

SUFFIXES = (".csv", ".tsv", ".parquet")
MAX_TITLE_LINES = 50
MAX_CELL_CHARS = 10_000_000
_MAX_HEADER_CHARS = 100_000
_SEPARATORS = ",;\t|"


def read_table(path: Path, required: tuple[str, ...]) -> pl.DataFrame:
    """Read a table, with its column names in lower_snake_case. CSV cells stay text."""
    if not path.is_file():
        raise CitebenchError(f"There is no file {path}.")
    try:
        table = pl.read_parquet(path, glob=False) if path.suffix.lower() == ".parquet" else _read_csv(path, required)
    except UnicodeDecodeError as error:
        raise CitebenchError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or name a Parquet file .parquet."
        ) from error
    except (pl.exceptions.PolarsError, csv.Error) as error:
        raise CitebenchError(f"{path} cannot be read as a table: {str(error).splitlines()[0]}") from error
    table.columns = _column_names(table.columns, path)
    require_columns(table, required, str(path))
    return table


def _snake_case(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def _column_names(headers: list[str], path: Path) -> list[str]:
    names = [_snake_case(header) or f"column_{number}" for number, header in enumerate(headers, 1)]
    seen = set()
    for name in names:
        if name in seen:
            raise CitebenchError(f"{path} has two columns named {name!r}.")
        seen.add(name)
    return names


def _find_header(path: Path, required: tuple[str, ...]) -> tuple[int, str, list[str]]:
    """The line that names most of the required columns: its number, separator and cells."""
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(iter(lambda: file.readline(_MAX_HEADER_CHARS), ""), MAX_TITLE_LINES + 1))
    readings = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        if line.strip()
    ]
    if not readings:
        raise CitebenchError(f"{path} is empty.")

    def fit(reading: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        number, _, cells = reading
        return len(set(required) & set(map(_snake_case, cells))), -number, len(cells)

    return max(readings, key=fit)


def _read_csv(path: Path, required: tuple[str, ...]) -> pl.DataFrame:
    header_line, separator, headers = _find_header(path, required)
    names = _column_names(headers, path)
    require_columns(pl.DataFrame(schema=names), required, str(path))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    schema = dict.fromkeys(names, pl.String)
    chunks = [pl.DataFrame(schema=schema)]
    with path.open(encoding="utf-8-sig") as file:
        rows = _rows(islice(file, header_line + 1, None), separator, len(names), path, header_line + 1)
        while chunk := list(islice(rows, 20_000)):
            chunks.append(pl.DataFrame(list(zip(*chunk, strict=True)), schema=schema, orient="col"))
    return pl.concat(chunks, rechunk=True)


def _rows(lines: Iterable[str], separator: str, width: int, path: Path, skipped: int) -> Iterator[list[str]]:
    # Unlike polars' parser, this one takes a bare quote in a title as text and knows its line.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finished, short = 0, []
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise csv.Error(f"{len(cells)} cells under {width} headers. Quote cells that hold {separator!r}")
                if len(cells) < width and "".join(cells).strip():
                    short.append(skipped + finished + 1)
                cells = (cells + [""] * width)[:width]
            if "".join(cells).strip():
                yield cells
            finished = reader.line_num
    except csv.Error as error:
        raise CitebenchError(f"{path}, line {skipped + finished + 1}, is not valid CSV: {error}.") from error
    if short:
        log.warning(
            "Warning: %s has rows with too few cells, read as empty at the end: line %s.", path, first_few(short)
        )
