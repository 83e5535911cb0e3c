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


def test_a_bounded_cache_drops_its_oldest_values():
    cache = BlobCache("test", most_bytes=350_000)
    keys = list("jihgfedcba")
    for key in keys:
        cache.put({key: bytes(100_000)})
    assert list(cache.get(keys)) == ["c", "b", "a"]
    assert cache.path.stat().st_size < 450_000  # the bound, and one more value


def test_a_bound_leaves_other_caches_alone():
    BlobCache("answers").put({"a": b"paid for"})
    bounded = BlobCache("test", most_bytes=0)
    bounded.put({"b": b"2"})
    assert bounded.get(["b"]) == {}
    assert BlobCache("answers").get(["a"]) == {"a": b"paid for"}
