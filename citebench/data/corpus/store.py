"""Data on disk: an archive of Parquet parts, named `<table>/<number>.parquet`, and `facts.json`.

The assembler cannot sort texts in memory, so it leaves `papers` and `extras` as they came and adds
two tables: `order` has the `position` of each row of the corpus, and `abstracts` has those that
came apart from their papers (`row`, `abstract`).
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, get_type_hints

import polars as pl
from pydantic import TypeAdapter

from citebench._support.archive import Archive, ArchiveFormat
from citebench.data.corpus import corpus, documents, sentiments
from citebench.data.corpus.build import with_all_columns
from citebench.data.corpus.corpus import Corpus
from citebench.data.corpus.documents import Documents
from citebench.data.corpus.sentiments import Sentiments
from citebench.data.scratch import scratch_folder

FORMAT = ArchiveFormat("stored corpus", "facts.json", version=1)
SUFFIX = ".corpus"
# The one column of a part of `extras` that has none.
BLANK = " "
Content = Corpus | Documents | Sentiments
KINDS: dict[str, type[Content]] = {
    "corpus": Corpus,
    "documents": Documents,
    "sentiments": Sentiments,
}
_SCHEMAS: dict[str, Mapping[str, Mapping[str, pl.DataType]]] = {
    "corpus": corpus.SCHEMAS,
    "documents": documents.SCHEMAS,
    "sentiments": sentiments.SCHEMAS,
}
# What a changed byte can cause, besides a wrong checksum.
_DAMAGE = (pl.exceptions.PolarsError, zlib.error, EOFError, RuntimeError, OSError)


class Writer:
    """Takes the parts of tables as they come, and stores them.

    Attributes
    ----------
    facts
        The fields that are no tables.
    scratch
        A folder on the same disk, which is removed when the writing ends.
    """

    def __init__(self, archive: Archive, scratch: Path) -> None:
        self._members = archive.zip
        self.facts = archive.header
        self.scratch = scratch

    def add(self, name: str, part: pl.DataFrame | bytes) -> None:
        """Store a `part` of the table of this `name`, which `encode` may have prepared."""
        member = f"{name}/{len(self._members.filelist):06}.parquet"
        self._members.writestr(member, part if isinstance(part, bytes) else encode(part))


class Collector:
    """Takes the same as a `Writer`, but keeps it in memory."""

    scratch = None

    def __init__(self) -> None:
        self._parts: dict[str, list[pl.DataFrame]] = {}
        self.facts: dict[str, Any] = {}

    def add(self, name: str, part: pl.DataFrame | bytes) -> None:
        """Keep a `part` of the table of this `name`."""
        table = pl.read_parquet(part) if isinstance(part, bytes) else part
        self._parts.setdefault(name, []).append(table)

    def fields(self, holds: str) -> dict[str, Any]:
        """The fields of the kind of data that it `holds`. Columns that came later are empty."""
        tables = {
            name: pl.concat(parts, how="diagonal_relaxed", rechunk=True)
            for name, parts in self._parts.items()
        }
        tables = _in_order(tables)
        for name, schema in _SCHEMAS[holds].items():
            if name in tables:
                tables[name] = with_all_columns(tables[name], schema)
        return tables | self.facts


def encode(table: pl.DataFrame) -> bytes:
    """A `table` as it is stored."""
    part = BytesIO()
    table.write_parquet(part, compression="lz4", statistics=False)
    return part.getvalue()


@contextmanager
def writing(path: Path, holds: str) -> Iterator[Writer]:
    """Yield a writer of the kind of data that `path` then `holds`, if the block succeeds."""
    with scratch_folder(path.parent) as scratch:
        with FORMAT.writing(scratch / path.name) as archive:
            archive.header["holds"] = holds
            archive.header["checked"] = True
            yield Writer(archive, scratch)
        (scratch / path.name).replace(path)


def kind_of(content: Content) -> str:
    """What `content` is: `corpus`, `documents` or `sentiments`."""
    return next(name for name, kind in KINDS.items() if isinstance(content, kind))


def save(content: Content, path: Path) -> None:
    """Store `content` at `path`."""
    with writing(path, kind_of(content)) as writer:
        for name, value in vars(content).items():
            if isinstance(value, pl.DataFrame):
                writer.add(name, value)
            elif value is not None:
                writer.facts[name] = value


def load(path: Path) -> Content:
    """The data that is stored at `path`."""
    found = Collector()
    with FORMAT.reading(path, *_DAMAGE) as archive:
        for member in archive.zip.infolist():
            if member.filename != FORMAT.header_name and not member.is_dir():
                found.add(member.filename.partition("/")[0], archive.zip.read(member))
        holds = archive.header["holds"]
        for name, hint in get_type_hints(KINDS[holds]).items():
            if name in archive.header:
                found.facts[name] = TypeAdapter(hint).validate_python(archive.header[name])
        return KINDS[holds](**found.fields(holds))


def was_checked(path: Path) -> bool:
    """Whether the data at `path` met the assembler's checks, which release 0.1.0 lacked."""
    with FORMAT.reading(path) as archive:
        return "checked" in archive.header


def _in_order(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """The `tables` that the assembler left, as a corpus has them."""
    if (order := tables.pop("order", None)) is not None:
        for name in tables.keys() & {"papers", "extras"}:
            tables[name] = tables[name][order["position"]]
    if "extras" in tables:
        extras = tables.pop("extras").drop(BLANK, strict=False)
        if extras.width:
            tables["extras"] = extras
    if (late := tables.pop("abstracts", None)) is not None:
        numbered = tables["papers"].with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
        tables["papers"] = numbered.update(late.unique("row", keep="last"), on="row").drop("row")
    return tables
