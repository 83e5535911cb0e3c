"""One table from a CSV or Parquet file as people save them, or from a data frame."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from citebench._support.progress import log
from citebench.data.corpus.build import require_columns
from citebench.data.formats.files import open_file, reading
from citebench.errors import CitebenchError, first_few

SUFFIXES = (".csv", ".tsv", ".parquet")
MAX_TITLE_LINES = 50
MAX_CELL_CHARS = 10_000_000
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_MAX_HEADER_CHARS = 100_000
_SEPARATORS = ",;\t|"
_CSV_CELLS_AT_ONCE = 200_000
_PARQUET_CELLS_AT_ONCE = 2_000_000

# Gives the columns' names from the cells of the line above the header, and those of the header.
HeaderRule = Callable[[list[str], list[str]], list[str]]


@dataclass(frozen=True)
class TableSource:
    """A table whose header is known, and whose rows are read on demand.

    Attributes
    ----------
    source
        What messages call it.
    empty
        Its columns, in lower_snake_case, without any row. CSV cells stay text.
    pieces
        Reads its rows, some at a time.
    """

    source: str
    empty: pl.DataFrame
    pieces: Callable[[], Iterator[pl.DataFrame]]

    def whole(self) -> pl.DataFrame:
        """All of its rows."""
        return pl.concat([self.empty, *self.pieces()], rechunk=True)


def read_table(path: Path, required: tuple[str, ...]) -> pl.DataFrame:
    """The table at `path`, which has the `required` columns. Names are in lower_snake_case."""
    return open_table(path, required).whole()


def open_table(
    path: Path,
    required: tuple[str, ...] = (),
    *,
    expected: Collection[str] = (),
    header_rule: HeaderRule | None = None,
) -> TableSource:
    """The table at `path`, which has the `required` columns.

    These and the `expected` names tell its header from a title. A `header_rule` mends the header
    of a source that spreads it over two lines.
    """
    if not path.is_file():
        raise CitebenchError(f"There is no file {path}.")
    if path.suffix.lower() in _WORKBOOKS:
        raise CitebenchError(f"{path} is a workbook. Save its sheet as 'CSV UTF-8'.")
    with reading(path):
        if path.suffix.lower() == ".parquet":
            table = _open_parquet(path)
        else:
            table = _open_csv(path, {*required, *expected}, header_rule)
    require_columns(table.empty, required, table.source)
    return table


def table_of(frame: pl.DataFrame) -> TableSource:
    """A data `frame`, as if it had been read from a file."""
    source = "The data frame"
    renamed = frame.rename(_new_names(frame.columns, source))
    return TableSource(source, renamed.clear(), lambda: iter([renamed]))


def is_table(path: Path) -> bool:
    """Whether a `path` is named like a table."""
    return path.name.lower().removesuffix(".gz").endswith(SUFFIXES)


def snake_case(name: str) -> str:
    """A column's `name` as it is compared: `Publication Year` is `publication_year`."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def _column_names(headers: Sequence[str], source: object) -> list[str]:
    names = [snake_case(header) or f"column_{number}" for number, header in enumerate(headers, 1)]
    seen = set()
    for name in names:
        if name in seen:
            raise CitebenchError(f"{source} has two columns named {name!r}.")
        seen.add(name)
    return names


def _new_names(headers: Sequence[str], source: object) -> dict[str, str]:
    return dict(zip(headers, _column_names(headers, source), strict=True))


def _open_parquet(path: Path) -> TableSource:
    scan = pl.scan_parquet(path, glob=False)
    headers = scan.collect_schema().names()
    scan = scan.rename(_new_names(headers, path))
    size = _PARQUET_CELLS_AT_ONCE // max(1, len(headers))

    def pieces() -> Iterator[pl.DataFrame]:
        with reading(path):
            for start in range(0, scan.select(pl.len()).collect().item(), size):
                yield scan.slice(start, size).collect()

    return TableSource(str(path), scan.clear().collect(), pieces)


def _open_csv(path: Path, known: set[str], header_rule: HeaderRule | None) -> TableSource:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    lines = _first_lines(path)

    def fit(place: tuple[int, str]) -> tuple[int, int, int]:
        """The header names most of the known columns, comes first, and has the most cells."""
        cells = lines[place]
        return len(known & set(map(snake_case, cells))), -place[0], len(cells)

    number, separator = max(lines, key=fit)
    headers = lines[number, separator]
    if header_rule:
        headers = header_rule(lines.get((number - 1, separator), []), headers)
    empty = pl.DataFrame(schema=dict.fromkeys(_column_names(headers, path), pl.String))
    return TableSource(
        str(path), empty, partial(_csv_pieces, path, empty.schema, separator, number)
    )


def _first_lines(path: Path) -> dict[tuple[int, str], list[str]]:
    """The cells of each line that may be the header, by its number and by separator."""
    with open_file(path) as file:
        lines = [file.readline(_MAX_HEADER_CHARS) for _ in range(MAX_TITLE_LINES + 1)]
    cells = {
        (number, separator): next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
        if line.strip()
    }
    if not cells:
        raise CitebenchError(f"{path} is empty.")
    return cells


def _csv_pieces(
    path: Path, schema: pl.Schema, separator: str, skipped: int
) -> Iterator[pl.DataFrame]:
    with reading(path), open_file(path) as file:
        rows = _rows(islice(file, skipped, None), separator, len(schema), path, skipped)
        while piece := list(islice(rows, _CSV_CELLS_AT_ONCE // len(schema) + 1)):
            yield pl.DataFrame(list(zip(*piece, strict=True)), schema=schema, orient="col")


def _rows(
    lines: Iterable[str], separator: str, width: int, path: Path, skipped: int
) -> Iterator[list[str]]:
    # Unlike polars' parser, this one takes a bare quote in a title as text, and knows its line.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    short_lines = []
    try:
        for cells in reader:
            if "".join(cells[width:]).strip():
                raise csv.Error(
                    f"{len(cells)} cells under {width} headers. Quote cells that hold "
                    f"{separator!r}, and keep exports with different columns in separate files"
                )
            if "".join(cells).strip():
                if len(cells) < width:
                    short_lines.append(line)
                yield cells if len(cells) == width else (cells + [""] * width)[:width]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise CitebenchError(f"{path}, line {line}, is not valid CSV: {error}.") from error
    if short_lines:
        log.warning(
            "Warning: %s has rows with too few cells, read as empty at the end: line %s.",
            path,
            first_few(short_lines),
        )
