"""OpenCitations: the citations of its Index and the papers of its Meta, as tables or as JSON.

A cell names one paper by several ids, as in `omid:br/0601 doi:10.1000/a`. Each citation has the
day of its `creation`, so those from outside the corpus give yearly counts.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.frames import Frame
from citebench.data.corpus.columns import clean_ids, clean_text, read_years
from citebench.data.formats import dated_citations, records
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.data.formats.detection import preview_of
from citebench.data.formats.files import files_in, is_data
from citebench.data.formats.table import (
    TableSource,
    check_mapping,
    matched_columns,
    open_table,
    require,
    table_of,
)
from citebench.errors import CitebenchError

_NAMES = {
    "id": ("id", "doi"),
    "year": ("pub_date", "year", "publication_year"),
    "title": ("title",),
    "authors": ("author", "authors"),
    "venue": ("venue", "source_title"),
    "citing": ("citing",),
    "cited": ("cited",),
    "creation": ("creation",),
    "timespan": ("timespan",),
}
_PAPER_COLUMNS = ("id", "year", "title", "authors", "venue")
# The ids of a person or a venue follow its name.
_BRACKETED_IDS = r"\s*\[[^\[\]]*:[^\[\]]*\]"
# The first API puts the name of the index before each value.
_INDEX_NAME = r"^\s*\w+ => |; \w+ => .*"
_MONTHS_IN_YEAR = 12
_FROM_CITATIONS = "There is no table of papers, so the corpus is the cited papers, without titles."
_FROM_OUTSIDE = (
    "The yearly counts are those of the citations in the files, which must list all of each paper."
)


def chunks(sources: Sequence[Path | Frame], reading: Reading) -> Chunks:
    """The batch of the files, folders and data frames in `sources`.

    `reading` may map the columns of their tables.
    """
    tables = [table for source in sources for table in _tables_in(source, reading)]
    columns = {name for table in tables for name in table.empty.columns}
    check_mapping(reading.columns, _NAMES, columns)
    listed: list[pl.DataFrame] = []
    pairs: list[pl.DataFrame] = []
    for table in tables:
        ours = matched_columns(table.empty.columns, _NAMES, reading.columns)
        is_index = "citing" in ours or "cited" in ours
        require(table, ours, ("citing", "cited") if is_index else ("id", "year"))
        (pairs if is_index else listed).append(_our_columns(table.whole(), ours))
    citations = pl.concat([_our_columns(pl.DataFrame(), {}), *pairs])
    batch = _batch_of(pl.concat(listed) if listed else _cited_papers(citations), citations)
    if not listed:
        batch.remarks.insert(0, _FROM_CITATIONS)
    yield batch


def _tables_in(source: Path | Frame, reading: Reading) -> Iterator[TableSource]:
    expected = [*(name for names in _NAMES.values() for name in names), *reading.columns.values()]
    for each in files_in([source], is_data) if isinstance(source, Path) else [source]:
        if isinstance(each, Path) and preview_of(each).keys:
            for block in records.blocks(each):
                rows = block.decode(dict[str, Any], False, [])
                names = dict.fromkeys(name for row in rows for name in row if name in expected)
                cells = {name: [str(row.get(name) or "") for row in rows] for name in names}
                yield table_of(pl.DataFrame(cells), str(each))
        else:
            yield open_table(each, expected=expected)


def _our_columns(raw: pl.DataFrame, ours: dict[str, str]) -> pl.DataFrame:
    blank = pl.Series(dtype=pl.String).clear(raw.height)
    found = {name: clean_text(raw[ours[name]]) if name in ours else blank for name in _NAMES}
    return pl.DataFrame(found).with_columns(pl.exclude("title").str.replace_all(_INDEX_NAME, ""))


def _cited_papers(citations: pl.DataFrame) -> pl.DataFrame:
    """The papers that the `citations` cite, dated by their `creation` and `timespan`."""

    def part(column: str, pattern: str, absent: int) -> pl.Expr:
        return pl.col(column).str.extract(pattern).cast(pl.Int32, strict=False).fill_null(absent)

    # The timespan is as exact as the less exact date, so its months count only if it has them.
    sign = pl.when(pl.col("timespan").str.starts_with("-")).then(-1).otherwise(1)
    months = part("timespan", r"(\d{1,3})Y", 0) * _MONTHS_IN_YEAR + part("timespan", r"(\d\d?)M", 0)
    created = pl.date(
        part("creation", r"^(\d{4})", 0),
        part("creation", r"^\d{4}-(0[1-9]|1[0-2])", 1),
        1,
    ) + pl.duration(days=part("creation", r"^\d{4}-\d\d-(\d\d)", 1) - 1)
    earlier = created.dt.offset_by(pl.format("{}mo", -sign * months))
    published = earlier - pl.duration(days=sign * part("timespan", r"(\d\d?)D", 0))
    is_dated = pl.col("creation").is_not_null() & pl.col("timespan").is_not_null()
    dated = citations.select(id="cited", year=pl.when(is_dated).then(published.dt.year()))
    # A day may be lost where months differ in length, so the commonest year is taken.
    years = dated.group_by("id", maintain_order=True).agg(pl.col("year").drop_nulls().mode().min())
    if years["year"].is_null().all():
        raise CitebenchError(
            "The citations do not date the cited papers. Add a table with each paper's id and year."
        )
    return _our_columns(years, {"id": "id", "year": "year"})


def _extras(listed: pl.DataFrame) -> pl.DataFrame:
    ids = pl.col("id")
    return listed.select(
        doi=ids.str.extract(r"(?:^|\s|doi:|doi\.org/)(10\.\d+/\S+)"),
        pmid=ids.str.extract(r"\bpmid:(\d+)"),
        openalex_id=ids.str.extract(r"\bopenalex:(W\d+)"),
    )


def _batch_of(listed: pl.DataFrame, citations: pl.DataFrame) -> Batch:
    """The `listed` papers with one id for each, and their `citations` under those ids."""
    aliases = _each_id(listed["id"])
    # The least of its ids is a DOI if it has one.
    aliases = aliases.with_columns(paper=pl.col("id").min().over("cell"))
    paper_of_id = aliases.group_by("id").agg(pl.col("paper").min())

    def papers_named(cells: pl.Series) -> pl.Series:
        found = _each_id(cells).join(paper_of_id, on="id").group_by("cell").agg(pl.min("paper"))
        return cells.replace_strict(found["cell"], found["paper"], default=None).cast(pl.String)

    names = pl.col("authors", "venue").str.replace_all(_BRACKETED_IDS, "")
    papers = listed.select(_PAPER_COLUMNS).with_columns(names, papers_named(listed["id"]))
    batch = Batch(papers, _extras(listed))
    inside = papers_named(citations["citing"])
    pairs = pl.DataFrame(
        {
            "citing": inside.fill_null(citations["citing"]),
            "cited": papers_named(citations["cited"]),
            "year": read_years(citations["creation"]),
            "is_link": inside.is_not_null(),
        }
    ).drop_nulls("cited")
    batch.citations = pairs.filter("is_link")
    batch.outside_references = citations.height - batch.citations.height
    if pairs.filter(~pl.col("is_link"))["year"].is_null().all():
        return batch
    batch.remarks.append(_FROM_OUTSIDE)
    return dated_citations.add_counts(batch, pairs)


def _each_id(cells: pl.Series) -> pl.DataFrame:
    """A row for each `id` in each distinct `cell`."""
    distinct = cells.drop_nulls().unique().alias("cell").to_frame()
    ids = distinct.with_columns(id=pl.col("cell").str.extract_all(r"\S+")).explode("id")
    return ids.with_columns(clean_ids(ids["id"]))
