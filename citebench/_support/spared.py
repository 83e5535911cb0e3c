"""Adds up the time that caches spare a run, so that its seconds are those of a first run."""

from collections.abc import Iterator
from contextlib import contextmanager

# Not a context variable, since batches are built in a thread of their own.
_ledgers: dict[int, dict[str, float]] = {}


@contextmanager
def counting_spared_time() -> Iterator[dict[str, float]]:
    """Gives a dict that collects, for each cached item used within it, the seconds spared."""
    ledger: dict[str, float] = {}
    _ledgers[id(ledger)] = ledger
    try:
        yield ledger
    finally:
        del _ledgers[id(ledger)]


def note_spared(key: str, seconds: float) -> None:
    """Say that the item with this `key` was used, and that a cache spared its `seconds`.

    Give 0 for an item that was just made. Only the first use of an item counts.
    """
    for ledger in list(_ledgers.values()):
        ledger.setdefault(key, seconds)
