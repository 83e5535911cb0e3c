"""Calls the reader of a registered format, ours or a plugin's, and says so if it fails."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from citebench._support.frames import Frame
from citebench.data.corpus.assembly import Chunks, corpus_of
from citebench.data.corpus.store import Content
from citebench.data.formats.batch import Reading
from citebench.errors import CitebenchError, blame
from citebench.hooks import FormatSpec, Spec
from citebench.registry import load

# The format of users' own tables.
TABLES = "csv"


def read(spec: FormatSpec, *sources: Path | Frame, last_full_year: int | None = None) -> Content:
    """All of the `sources` in memory, as the reader of a format's `spec` reads them.

    Where it streams, years of zeros count through a `last_full_year`, as they do in an import.
    """
    if not spec.streams:
        return content_from(spec, *sources)
    with blame(failure_of(spec)):
        return corpus_of(chunks_from(spec, sources, Reading()), last_full_year)


def chunks_from(spec: FormatSpec, sources: Sequence[Path | Frame], reading: Reading) -> Chunks:
    """What the streaming reader of a `spec` gives for the `sources` and the user's `reading`."""
    with blame(failure_of(spec)):
        yield from load(spec)(list(sources), replace(reading, format=spec.name))


def content_from(spec: Spec, *arguments: object) -> Content:
    """The data that the function of a `spec` returns for these `arguments`."""
    with blame(failure_of(spec)):
        content = load(spec)(*arguments)
    if not isinstance(content, Content):
        raise CitebenchError(f"{spec.target} returned {type(content).__name__}, not a Corpus.")
    return content


def failure_of(spec: Spec) -> str:
    """How a message begins if the reader of a `spec` raised."""
    return f"Reading with {spec.name!r} failed"
