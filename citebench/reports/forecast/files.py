"""Writes a table as CSV, JSON or Parquet, and reads the columns of one that may be ours."""

import csv
import json
from pathlib import Path
from typing import Any

import polars as pl

from citebench.errors import CitebenchError
from citebench.reports.escaping import spreadsheet

SUFFIXES = (".csv", ".json", ".parquet")


def write_table(
    table: pl.DataFrame, path: Path, suffix: str, document: dict[str, Any] | None = None
) -> None:
    """Write a `table` to `path`, in the format of a `suffix`. JSON holds any `document` instead."""
    if suffix == ".parquet":
        table.write_parquet(path)
        return
    if suffix == ".json":
        content = table.to_dicts() if document is None else document
        text = json.dumps(content, ensure_ascii=False, default=str) + "\n"
    else:
        text = _csv(table)
    path.write_text(text, encoding="utf-8", newline="\n")


def columns_in(path: Path) -> list[str]:
    """The columns of the file at `path`, if `write_table` may have written it; otherwise none."""
    try:
        if path.suffix.lower() == ".parquet":
            with path.open("rb") as file:
                return list(pl.read_parquet_schema(file))
        with path.open(encoding="utf-8", newline="") as text:
            if path.suffix.lower() == ".json":
                return _json_columns(json.load(text))
            return next(csv.reader(text), [])
    except (ValueError, RecursionError, csv.Error, pl.exceptions.PolarsError):
        return []


def _csv(table: pl.DataFrame) -> str:
    for name, kind in table.schema.items():
        if kind.is_nested() and kind != pl.List(pl.String):
            raise CitebenchError(
                f"A CSV file cannot hold the column {name!r}. Write .json or .parquet."
            )
    return spreadsheet(table)


def _json_columns(content: object) -> list[str]:
    """The keys of the first row, where the rows are in one list, or in a list for each `id`."""
    match content:
        case [dict() as row, *_]:
            return list(row)
        case dict():
            first = next(filter(None, map(_json_columns, content.values())), None)
            return ["id", *first] if first else []
    return []
