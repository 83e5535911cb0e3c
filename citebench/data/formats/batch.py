"""What the reader of a large source yields: batches of records, each made when and where it is needed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.progress import log
from citebench.data.corpus import Corpus, build_corpus
from citebench.data.corpus.columns import clean_ids
from citebench.data.corpus.corpus import PAPER_SCHEMA
from citebench.errors import CitebenchError

# Joins the items of a list on their way into polars, which takes in text far faster than lists.
JOINER = "\x1f"
_LISTS = ("authors", "affiliations", "keywords", "fields", "references")


@dataclass(frozen=True)
class Reading:
    """The user's choices. `columns` maps our names to the file's."""

    columns: Mapping[str, str] = field(default_factory=dict)
    skip_broken: bool = False


@dataclass
class Batch:
    """Some records, not yet cleaned. All batches with papers come before those without.

    Attributes
    ----------
    papers
        Columns of `PAPER_SCHEMA`; lists of `references` and of `fields` of study; the day of an `updated` copy.
    extras
        Further columns to keep, row by row.
    citations, counts, abstracts, merges
        `citing`, `cited`; `id`, `year`, `count` and perhaps `updated`; `id`, `abstract`; `id`, `into`.
    strict
        A person made the file, so an odd year or a repeated id is a mistake to report, not noise to drop.
    dropped, notes
        How many records were left out, and how many have something else to be told, by cause.
    """

    papers: pl.DataFrame | None = None
    extras: pl.DataFrame | None = None
    citations: pl.DataFrame | None = None
    counts: pl.DataFrame | None = None
    abstracts: pl.DataFrame | None = None
    merges: pl.DataFrame | None = None
    strict: bool = False
    dropped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)


Chunks = Iterator[Callable[[], Batch]]


def text_table(rows: Sequence[Sequence[Any]], names: Sequence[str]) -> pl.DataFrame:
    """A table of text, in which the columns that hold lists were joined with `JOINER`."""
    table = pl.DataFrame(
        list(zip(*rows, strict=True)), dict.fromkeys(names, pl.String), orient="col"
    )
    return table.with_columns(pl.col(name).str.split(JOINER) for name in _LISTS if name in names)


def joined(items: Iterable[str | None]) -> str:
    return JOINER.join(filter(None, items))


def uninverted(index: Mapping[str, Sequence[int]] | None) -> str | None:
    """The text of a map from words to their positions, which may have gaps."""
    if not index:
        return None
    words = {place: word for word, places in index.items() for place in places}
    return " ".join([words[place] for place in sorted(words)])


def references_of(papers: pl.DataFrame) -> pl.DataFrame:
    """`citing`, `cited` and any `updated`, from the papers' lists of `references`."""
    pairs = papers.select(pl.col("^updated$"), citing="id", cited="references").explode("cited")
    return pairs.filter(pl.col("cited").str.strip_chars() != "")


def files_in(paths: Sequence[Path], wanted: Callable[[Path], bool]) -> list[Path]:
    """The files that were named, and the wanted ones at any depth of the folders that were."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise CitebenchError(f"There is no file or folder {path}.")
        inside = [file for file in sorted(path.rglob("[!.]*")) if file.is_file() and wanted(file)]
        if path.is_dir() and not inside:
            raise CitebenchError(f"{path} holds no file of this format.")
        found += inside or [path]
    for file in found:
        if file.name.lower().endswith((".zip", ".7z", ".tar", ".tar.gz", ".tgz")):
            raise CitebenchError(
                f"{file} is an archive. Unpack it first; only plain gzip is read directly."
            )
    return list(dict.fromkeys(found))


def is_data(file: Path) -> bool:
    """Downloads come with manifests and notes."""
    return not file.name.lower().startswith(("manifest", "readme", "license", "release_notes"))


def gather(chunks: Chunks) -> Corpus:
    """All batches as a corpus in memory."""
    batches = [make() for make in chunks]

    def whole(tables: Iterable[pl.DataFrame | None]) -> pl.DataFrame | None:
        found = [table for table in tables if table is not None]
        return pl.concat(found, how="diagonal_relaxed", rechunk=True) if found else None

    for cause, count in sum((batch.dropped for batch in batches), Counter[str]()).items():
        log.warning("Warning: %d rows were left out: %s.", count, cause)
    papers = whole(batch.papers for batch in batches)
    if papers is None or papers.is_empty():
        raise CitebenchError("The corpus has no papers.")
    listed = references_of(papers) if "references" in papers.columns else None
    citations, counts = (
        whole([listed, *(batch.citations for batch in batches)]),
        whole(batch.counts for batch in batches),
    )
    corpus = build_corpus(
        papers.select(name for name in PAPER_SCHEMA if name in papers.columns),
        citations,
        counts=counts,
    )
    extras = whole(batch.extras for batch in batches)
    if extras is None or not extras.width:
        return corpus
    places = corpus.papers["id"].replace_strict(
        clean_ids(papers["id"]), pl.int_range(papers.height, eager=True)
    )
    return replace(corpus, extras=extras[places])
