"""Stores a source of any size, preparing its batches on several cores."""

import time
from collections.abc import Iterator
from functools import partial
from importlib.machinery import PathFinder

from citebench._support.processes import map_in_workers
from citebench._support.progress import progress
from citebench.data.corpus.assembly import Assembler, Chunk, Chunks, Filters, PreparedBatch, prepare
from citebench.errors import blame

# Starting workers takes about this long, so a source that is read sooner needs none.
SECONDS_WITHOUT_WORKERS = 1.0


def stream_into(assembler: Assembler, chunks: Chunks, filters: Filters, failure: str) -> None:
    """Give the `assembler` what the `filters` keep of the `chunks`.

    If the reader's code raises, the message begins with `failure`.
    """
    with progress("Importing records", None) as bar:
        for part in _prepared(chunks, filters, failure):
            assembler.add(part)
            bar.advance(part.records)


def _prepared(chunks: Chunks, filters: Filters, failure: str) -> Iterator[PreparedBatch]:
    prepare_one = partial(_prepare, filters, failure)
    start = time.process_time()
    for chunk in chunks:
        yield prepare_one(chunk)
        if time.process_time() - start >= SECONDS_WITHOUT_WORKERS:
            break
    yield from map_in_workers(prepare_one, (_portable(chunk, failure) for chunk in chunks))


def _prepare(filters: Filters, failure: str, chunk: Chunk) -> PreparedBatch:
    with blame(failure):
        return prepare(chunk, filters, encode=True)


def _portable(chunk: Chunk, failure: str) -> Chunk:
    """The `chunk` or, if another process could not import its function, the batch that it makes."""
    if not callable(chunk):
        return chunk
    function = getattr(chunk, "func", chunk)
    package = function.__module__.partition(".")[0]
    is_local = "<" in getattr(function, "__qualname__", "<")
    if not is_local and (package == "citebench" or PathFinder.find_spec(package)):
        return chunk
    with blame(failure):
        return chunk()
