"""Answers of iCite's API. Its tables are read as any others are."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field

from citebench.data.formats import dated_citations, records
from citebench.data.formats.batch import Batch, Chunks, Reading, joined, text_table

_COLUMNS = ("id", "year", "title", "venue", "authors", "references", "times_cited")
_EXTRAS = ("doi", "pmid")
_Pmids = list[int | str] | str | None


class _Author(Struct, rename="camel", gc=False):
    full_name: str | None = None


class _Paper(Struct):
    """A paper or, with `data`, a page of them."""

    pmid: int | str | None = None
    doi: str | None = None
    year: int | str | None = None
    title: str | None = None
    journal: str | None = None
    authors: list[_Author | str] | str | None = None
    citation_count: int | float | None = None
    references: _Pmids = None
    # Later versions of the API have these names.
    cited_pmids: _Pmids = field(default=None, name="citedPmids")
    pub_year: int | str | None = field(default=None, name="pubYear")
    years_of_citing: list[dict[str, int | None]] | None = field(
        default=None, name="citedByPmidsByYear"
    )
    data: "list[_Paper] | None" = None


def chunks(paths: Sequence[Path], reading: Reading) -> Chunks:
    """The batches of the files and folders in `paths`. `reading` may allow broken records."""
    return records.chunks(paths, reading, _batch_of)


def _batch_of(block: records.RecordBlock, skip_broken: bool) -> Batch:
    broken: list[str] = []
    papers: list[_Paper] = []
    for record in block.decode(_Paper, skip_broken, broken):
        papers += [record] if record.data is None else record.data
    table = text_table([_row(paper) for paper in papers], (*_COLUMNS, *_EXTRAS))
    batch = Batch(table.select(_COLUMNS), table.select(_EXTRAS), broken=broken)
    batch.without_counts = sum(
        paper.years_of_citing is None and paper.citation_count != 0 for paper in papers
    )
    citations = [
        (str(paper.pmid), citing, str(year))
        for paper in papers
        for each in paper.years_of_citing or ()
        for citing, year in each.items()
    ]
    return dated_citations.add_counts(batch, text_table(citations, ("cited", "citing", "year")))


def _row(paper: _Paper) -> tuple[str | None, ...]:
    pmid = str(paper.pmid) if paper.pmid else None
    authors = paper.authors.split(", ") if isinstance(paper.authors, str) else paper.authors
    references = paper.references or paper.cited_pmids or ()
    return (
        pmid,
        str(paper.year or paper.pub_year),
        paper.title,
        paper.journal,
        joined(each if isinstance(each, str) else each.full_name for each in authors or ()),
        joined(references.split() if isinstance(references, str) else map(str, references)),
        str(paper.citation_count),
        paper.doi,
        pmid,
    )
