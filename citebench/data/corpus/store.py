"""Data on disk: one zip file of Parquet parts, named `<table>/<number>.parquet`, and `facts.json`.

An import cannot sort its texts in memory, so it leaves `papers` and `extras` as they came, and adds two
tables: `order` (the `position` of each row of the corpus), and `abstracts` that came apart (`row`, `abstract`).
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, get_type_hints
from zipfile import BadZipFile, ZipFile

import polars as pl
from pydantic import TypeAdapter
from pydantic_core import to_json

from citebench._support.files import atomic
from citebench.data.corpus.corpus import Corpus
from citebench.data.corpus.documents import Documents
from citebench.data.corpus.sentiments import Sentiments
from citebench.errors import CitebenchError

FORMAT = 1
SUFFIX = ".corpus"
# The one column of a part of `extras` that has none.
BLANK = " "
Content = Corpus | Documents | Sentiments
KINDS: dict[str, type[Content]] = {
    "corpus": Corpus,
    "documents": Documents,
    "sentiments": Sentiments,
}


def encode(table: pl.DataFrame) -> bytes:
    """A part as it is stored."""
    part = BytesIO()
    table.write_parquet(part, compression="lz4", statistics=False)
    return part.getvalue()


class Writer:
    """Takes the parts of tables as they come, and `facts`: the fields that are no tables."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.facts: dict[str, Any] = {}

    def add(self, name: str, part: pl.DataFrame | bytes) -> None:
        member = f"{name}/{len(self._archive.filelist):06}.parquet"
        self._archive.writestr(member, part if isinstance(part, bytes) else encode(part))


@contextmanager
def writing(path: Path, holds: str) -> Iterator[Writer]:
    """`path` is replaced only if the block succeeds."""
    with atomic(path) as scratch, ZipFile(scratch, "w") as archive:
        yield (writer := Writer(archive))
        archive.writestr("facts.json", to_json({"format": FORMAT, "holds": holds, **writer.facts}))


def kind_of(content: Content) -> str:
    return next(name for name, kind in KINDS.items() if isinstance(content, kind))


def save(content: Content, path: Path) -> None:
    with writing(path, kind_of(content)) as writer:
        for name, value in vars(content).items():
            if isinstance(value, pl.DataFrame):
                writer.add(name, value)
            elif value is not None:
                writer.facts[name] = value


def load(path: Path) -> Content:
    """Open stored data."""
    parts: dict[str, list[pl.DataFrame]] = {}
    try:
        with ZipFile(path) as archive:
            facts = json.loads(archive.read("facts.json"))
            if facts["format"] > FORMAT:
                raise CitebenchError(f"{path} was stored by a newer citebench. Upgrade to open it.")
            for member in archive.namelist():
                if member.endswith(".parquet"):
                    parts.setdefault(member.partition("/")[0], []).append(
                        pl.read_parquet(archive.read(member))
                    )
        kind = KINDS[facts["holds"]]
        tables = {
            name: pl.concat(found, how="diagonal_relaxed", rechunk=True)
            for name, found in parts.items()
        }
        plain = {
            name: TypeAdapter(hint).validate_python(facts[name])
            for name, hint in get_type_hints(kind).items()
            if name in facts
        }
        return kind(**_in_order(tables), **plain)
    except (BadZipFile, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise CitebenchError(
            f"The stored corpus {path} is damaged ({error}). Import it again, or delete it."
        ) from error


def _in_order(tables: dict[str, pl.DataFrame]) -> dict[str, Any]:
    if (order := tables.pop("order", None)) is not None:
        tables |= {
            name: tables[name][order["position"]] for name in ("papers", "extras") if name in tables
        }
    if BLANK in tables.get("extras", ()) and (extras := tables.pop("extras").drop(BLANK)).width:
        tables["extras"] = extras
    if (late := tables.pop("abstracts", None)) is not None:
        numbered = tables["papers"].with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
        tables["papers"] = numbered.update(late.unique("row", keep="last"), on="row").drop("row")
    return tables
