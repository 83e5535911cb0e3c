"""A cache for many small results that are slow to compute."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from citebench._support.files import cache_dir, reporting_full_disk
from citebench.errors import CitebenchError

_WAIT_SECONDS = 60


class BlobCache:
    """Bytes by key, in the cache's SQLite file of this `name`. Processes may share it.

    With `most_bytes`, the oldest values make room for new ones. Without, nothing is ever dropped.
    """

    def __init__(self, name: str, most_bytes: int | None = None) -> None:
        self.path = cache_dir() / f"{name}.sqlite"
        self._most_bytes = most_bytes

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The values of those `keys` that are stored."""
        with self._connection() as database:
            query = "SELECT key, value FROM blobs WHERE key = ?"
            rows = [database.execute(query, (key,)).fetchone() for key in keys]
        return dict(filter(None, rows))

    def put(self, values: Mapping[str, bytes]) -> None:
        """Store all the `values`, by key, or none. A key that is stored keeps its value."""
        with self._connection() as database:
            database.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", values.items())
            # SQLite numbers rows in the order of their coming, and uses freed pages again.
            oldest = "DELETE FROM blobs WHERE rowid = (SELECT min(rowid) FROM blobs)"
            while self._most_bytes is not None and _used_bytes(database) > self._most_bytes:
                if not database.execute(oldest).rowcount:
                    break

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with reporting_full_disk(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS)
                with closing(connection) as database, database:
                    database.execute(
                        "CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, value BLOB)"
                    )
                    yield database
        except sqlite3.Error as error:
            is_full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            advice = "Free some space, and try again." if is_full else "It is safe to delete."
            raise CitebenchError(
                f"The cache {self.path} cannot be used: {error}. {advice}"
            ) from error


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
