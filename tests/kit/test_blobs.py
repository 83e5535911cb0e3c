import sqlite3

import pytest

from citebench import CitebenchError
from citebench.kit.blobs import BlobCache


def test_it_gives_what_it_has():
    BlobCache("test").put({"a": b"1", "b": b"2"})
    assert BlobCache("test").get(["b", "c"]) == {"b": b"2"}


def test_a_full_disk_is_one_message_and_loses_nothing(monkeypatch):
    cache = BlobCache("test")
    cache.put({"a": b"1"})
    connect = sqlite3.connect

    def without_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")  # SQLite then answers as on a full disk
        return database

    monkeypatch.setattr(sqlite3, "connect", without_room)
    with pytest.raises(CitebenchError, match=r"disk is full\. Free some space"):
        cache.put({"b": bytes(100_000)})
    assert cache.get(["a", "b"]) == {"a": b"1"}


def test_a_damaged_file_is_named():
    cache = BlobCache("test")
    cache.put({})
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(CitebenchError, match=r"test\.sqlite cannot be used.*safe to delete"):
        cache.get(["a"])
