"""Opens large stored corpora through a copy in the cache, whose papers are mapped into memory.

The system then reads a column only when it is used, so text costs nothing to a model that reads
none, and processes share what they read. The fingerprint would read everything, so the copy has it.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

import polars as pl

from citebench import __version__
from citebench._support.files import atomic, cache_dir, digest
from citebench.data.corpus import Corpus, store
from citebench.data.corpus.store import Content
from citebench.errors import CitebenchError

# A smaller file is read whole in less time than pyarrow takes to import.
SMALLEST_BYTES = 50_000_000
# Those of a copy that is missing, cut short, or cannot be written. pyarrow's are ValueErrors.
_FAULTS = (CitebenchError, OSError, ValueError)
_fingerprints: WeakKeyDictionary[Content, str] = WeakKeyDictionary()


def load(path: Path) -> Content:
    """The data that is stored at `path`, as `store.load` gives it."""
    if path.stat().st_size < SMALLEST_BYTES:
        return store.load(path)
    copy = _copy_of(path)
    with suppress(*_FAULTS):
        return _read(copy)
    content = store.load(path)
    if isinstance(content, Corpus):
        # Without room for the copy, the corpus is used as it is.
        with suppress(*_FAULTS):
            _remove_outdated(copy.parent)
            _write(content, path, copy)
            return _read(copy)
    return content


def stored_fingerprint(content: Content) -> str | None:
    """The fingerprint of `content` that `load` mapped, and None for any other."""
    return _fingerprints.get(content)


def share_fingerprint(original: Content, same_tables: Content) -> None:
    """Let data that has the `same_tables` as an `original` have its stored fingerprint, if any."""
    if original in _fingerprints:
        _fingerprints[same_tables] = _fingerprints[original]


def _copy_of(path: Path) -> Path:
    """The file of the papers. The other tables lie beside it, as a stored corpus."""
    status = path.stat()
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return cache_dir() / "mapped" / f"{digest([__version__, str(path.resolve()), stamp])}.arrow"


def _write(corpus: Corpus, source: Path, copy: Path) -> None:
    import pyarrow as pa

    store.save(replace(corpus, papers=corpus.papers.clear()), copy.with_suffix(store.SUFFIX))
    # The newest level keeps text as polars holds it, so that reading converts nothing.
    papers = corpus.papers.to_arrow(compat_level=pl.CompatLevel.newest())
    facts = {"source": str(source.resolve()), "fingerprint": corpus.fingerprint()}
    schema = papers.schema.with_metadata(facts)
    with atomic(copy) as scratch, pa.ipc.new_file(str(scratch), schema) as file:
        file.write_table(papers)


def _read(copy: Path) -> Corpus:
    import pyarrow as pa

    rest = store.load(copy.with_suffix(store.SUFFIX))
    assert isinstance(rest, Corpus)
    with pa.memory_map(str(copy)) as file:
        papers = pa.ipc.open_file(file).read_all()
    corpus = replace(rest, papers=pl.DataFrame(papers))
    _fingerprints[corpus] = papers.schema.metadata[b"fingerprint"].decode()
    return corpus


def _remove_outdated(folder: Path) -> None:
    """Remove the copies of corpora that have changed or are gone."""
    for copy in folder.glob("*.arrow"):
        if not _is_current(copy):
            with suppress(OSError):  # Windows keeps a file that some process has mapped
                copy.unlink()
                copy.with_suffix(store.SUFFIX).unlink()


def _is_current(copy: Path) -> bool:
    import pyarrow as pa

    with suppress(*_FAULTS), pa.memory_map(str(copy)) as file:
        source = pa.ipc.open_file(file).schema.metadata[b"source"].decode()
        return _copy_of(Path(source)) == copy
    return False
