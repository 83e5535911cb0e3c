"""Tables that wait until the rows of all papers are known."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl


class WaitingTables:
    """Keeps the parts of tables as files in a `folder` or, without one, in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._files: dict[str, list[Path]] = {}
        self._tables: dict[str, list[pl.DataFrame]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._files or name in self._tables

    def add(self, name: str, part: pl.DataFrame) -> None:
        """Keep a `part` of the table of this `name`."""
        if self._folder is None:
            self._tables.setdefault(name, []).append(part)
            return
        files = self._files.setdefault(name, [])
        files.append(self._folder / f"{name}-{len(files)}.arrow")
        part.write_ipc(files[-1])

    def scan(self, name: str) -> pl.LazyFrame:
        """The whole table of this `name`."""
        if name in self._tables:
            return pl.concat(self._tables[name]).lazy()
        return pl.scan_ipc(self._files[name], glob=False)

    def parts(self, name: str) -> Iterator[pl.DataFrame]:
        """The table of this `name`, a part at a time."""
        yield from self._tables.get(name, ())
        yield from (pl.read_ipc(file.read_bytes()) for file in self._files.get(name, ()))
