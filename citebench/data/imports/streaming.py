"""Stores a source of any size, preparing its batches on several cores."""

from functools import partial
from importlib.machinery import PathFinder

from citebench._support.processes import map_in_workers
from citebench._support.progress import progress
from citebench.data.corpus.assembly import Assembler, Chunk, Chunks, Filters, PreparedBatch, prepare
from citebench.errors import blame


def stream_into(assembler: Assembler, chunks: Chunks, filters: Filters, failure: str) -> None:
    """Give the `assembler` what the `filters` keep of the `chunks`.

    If the reader's code raises, the message begins with `failure`.
    """
    portable = (_portable(chunk, failure) for chunk in chunks)
    with progress("Importing records", None) as bar:
        for part in map_in_workers(partial(_prepare, filters, failure), portable):
            assembler.add(part)
            bar.advance(part.records)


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
