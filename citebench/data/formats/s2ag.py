"""The shards of Semantic Scholar's data sets `papers`, `abstracts` and `citations`."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from citebench._support.progress import log
from citebench.data.formats import records
from citebench.data.formats.batch import (
    Batch,
    Chunks,
    Reading,
    files_in,
    is_data,
    joined,
    text_table,
)
from citebench.errors import CitebenchError

_COLUMNS = ("id", "year", "title", "venue", "authors", "keywords", "fields", "doi", "author_names")


class Author(Struct, rename="camel", gc=False):
    author_id: str | int | None = None
    name: str | None = None


class Field(Struct, gc=False):
    category: str | None = None


class Journal(Struct, gc=False):
    name: str | None = None


class Paper(Struct, gc=False):
    corpusid: str | int
    year: int | None = None
    publicationdate: str | None = None
    title: str | None = None
    venue: str | None = None
    journal: Journal | None = None
    authors: list[Author] | None = None
    s2fieldsofstudy: list[Field] | None = None
    externalids: dict[str, str | int | None] | None = None


class Abstract(Struct, gc=False):
    corpusid: str | int
    abstract: str | None = None


class Citation(Struct, gc=False):
    citingcorpusid: str | int | None
    citedcorpusid: str | int | None = None


def chunks(paths: Sequence[Path], options: Reading) -> Chunks:
    """A shard's name says nothing, so its first record tells which data set it is of."""
    shards = {path: _data_set(path) for path in files_in(paths, is_data)}
    if "papers" not in shards.values():
        raise CitebenchError(
            "None of the files is a shard of Semantic Scholar's data set `papers`."
        )
    if others := [path for path, kind in shards.items() if kind is None]:
        log.info(
            "Not read, as they hold no papers, abstracts or citations: %s",
            ", ".join(map(str, others)),
        )
    for kind, read in {"papers": _papers, "abstracts": _abstracts, "citations": _citations}.items():
        for path in (path for path in shards if shards[path] == kind):
            yield from (partial(read, block, options.skip_broken) for block in records.blocks(path))


def _data_set(path: Path) -> str | None:
    block, dropped = next(records.blocks(path, 100_000), None), Counter[str]()
    found = block.decode(dict[str, Any], True, dropped) if block else []
    if block and not found:
        block.decode(dict[str, Any], False, dropped)
    keys = found[0].keys() if found else set[str]()
    if "citingcorpusid" in keys:
        return "citations"
    return (
        None
        if "corpusid" not in keys
        else "papers"
        if "title" in keys or "year" in keys
        else "abstracts"
        if "abstract" in keys
        else None
    )


def _papers(block: records.Block, skip_broken: bool) -> Batch:
    dropped, rows = Counter[str](), []
    for paper in block.decode(Paper, skip_broken, dropped):
        authors, fields = (
            paper.authors or (),
            joined(field.category for field in paper.s2fieldsofstudy or ()),
        )
        rows.append(
            (
                str(paper.corpusid),
                str(paper.year or paper.publicationdate),
                paper.title,
                paper.venue or (paper.journal and paper.journal.name),
                joined(str(author.author_id or author.name or "") for author in authors),
                fields,
                fields,
                str((paper.externalids or {}).get("DOI") or "") or None,
                "; ".join(author.name or "" for author in authors),
            )
        )
    table = text_table(rows, _COLUMNS)
    return Batch(table.drop(_COLUMNS[-2:]), table.select(_COLUMNS[-2:]), dropped=dropped)


def _abstracts(block: records.Block, skip_broken: bool) -> Batch:
    dropped = Counter[str]()
    rows = [
        (str(each.corpusid), each.abstract) for each in block.decode(Abstract, skip_broken, dropped)
    ]
    return Batch(abstracts=text_table(rows, ("id", "abstract")), dropped=dropped)


def _citations(block: records.Block, skip_broken: bool) -> Batch:
    dropped = Counter[str]()
    rows = [
        (str(each.citingcorpusid), str(each.citedcorpusid))
        for each in block.decode(Citation, skip_broken, dropped)
    ]
    return Batch(citations=text_table(rows, ("citing", "cited")), dropped=dropped)
