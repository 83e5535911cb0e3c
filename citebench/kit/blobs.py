"""A cache for many small results that are slow to compute."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from citebench._support.files import cache_dir
from citebench.errors import CitebenchError


class BlobCache:
    """Bytes by key, in one SQLite file of the cache folder. Processes and threads may share it."""

    def __init__(self, name: str) -> None:
        self.path = cache_dir() / f"{name}.sqlite"

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The values of those keys that are stored."""
        with self._connection() as database:
            rows = [
                database.execute("SELECT key, value FROM blobs WHERE key = ?", (key,)).fetchone()
                for key in keys
            ]
        return dict(filter(None, rows))

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._connection() as database:
            database.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", values.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, value BLOB)"
                )
                yield database
        except sqlite3.Error as error:
            raise CitebenchError(
                f"The cache {self.path} cannot be used: {error}. It is safe to delete."
            ) from error
