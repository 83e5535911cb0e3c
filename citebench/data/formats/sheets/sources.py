"""Finds the tables among files, folders and data frames, and checks that they fit together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from citebench._support.frames import Frame, as_frame
from citebench.data.corpus.references import clean_references
from citebench.data.formats.batch import Chunks, Reading
from citebench.data.formats.files import files_in, stem
from citebench.data.formats.sheets import dialects
from citebench.data.formats.sheets.layout import ROLES, Layout
from citebench.data.formats.sheets.sheet import Sheet
from citebench.data.formats.table import TableSource, is_table, open_table, snake_case, table_of
from citebench.errors import CitebenchError, first_few, unknown_name


def chunks(sources: Sequence[Path | Frame], reading: Reading) -> Chunks:
    """The batches of the `sources`, with the columns that `reading` maps.

    A folder holds `papers`, and `citations` or `counts`. Files that are named can have any name.
    """
    mapped = {ours: snake_case(theirs) for ours, theirs in reading.columns.items()}
    sheets = [_sheet(each, mapped) for source in sources for each in _tables_in(source)]
    _check_mapping(reading.columns, sheets)
    for sheet in sheets:
        sheet.layout.require(sheet.layout.needed(sheet.role), sheet.table.source)
    papers = [sheet for sheet in sheets if sheet.role == "papers"]
    if not papers:
        named = first_few(sheet.table.source for sheet in sheets)
        raise CitebenchError(f"None of {named} is a table of papers, with one row for each.")
    if len(papers) == len(sheets):
        _require_citations(papers)
    _require_same_years(papers)
    for sheet in sorted(sheets, key=lambda sheet: ROLES.index(sheet.role)):
        yield from sheet.batches()


def read_papers(source: Path | Frame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The papers of a `source`, which need have no year, and its further columns."""
    table = _open(source, {})
    layout = Layout.of(table.empty.columns, {})
    layout.require([name for name in layout.needed("papers") if name != "year"], table.source)
    sheet, raw = Sheet(table, layout, "papers"), table.whole()
    papers = sheet.papers(raw, raw)
    if "references" in papers.columns:
        papers = papers.with_columns(clean_references(papers["references"], papers["id"]))
    return papers, sheet.extras(raw)


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    return file.parent == folder and is_table(file) and stem(file) in ROLES


def _tables_in(source: Path | Frame) -> Sequence[Path | Frame]:
    if not isinstance(source, Path):
        return [source]
    if not source.is_dir():
        return files_in([source], is_table)
    by_role: dict[str, Path] = {}
    for file in sorted(source.iterdir()):
        if takes(source, file) and (other := by_role.setdefault(stem(file), file)) != file:
            raise CitebenchError(f"{source} has both {other.name} and {file.name}. Keep one.")
    if "papers" not in by_role:
        hint = " Name the file itself." if any(map(is_table, source.iterdir())) else ""
        raise CitebenchError(f"{source} has no papers.csv or papers.parquet.{hint}")
    return [by_role[role] for role in ROLES if role in by_role]


def _open(source: Path | Frame, mapped: Mapping[str, str]) -> TableSource:
    if not isinstance(source, Path):
        return table_of(as_frame(source, "The data frame"))
    usual = [alias for aliases in dialects.ALIASES.values() for alias in aliases]
    expected = [*usual, *mapped.values()]
    return open_table(source, expected=expected, header_rule=dialects.with_years_from_above)


def _sheet(source: Path | Frame, mapped: Mapping[str, str]) -> Sheet:
    table = _open(source, mapped)
    layout = Layout.of(table.empty.columns, mapped)
    if isinstance(source, Path) and stem(source) in ROLES:
        return Sheet(table, layout, stem(source))
    return Sheet(table, layout, layout.likely_role())


def _check_mapping(mapping: Mapping[str, str], sheets: list[Sheet]) -> None:
    columns = {name for sheet in sheets for name in sheet.layout.columns}
    for ours, theirs in mapping.items():
        if ours not in dialects.ALIASES and not dialects.YEAR.fullmatch(ours):
            raise unknown_name("column of citebench", ours, dialects.ALIASES)
        if snake_case(theirs) not in columns:
            raise unknown_name("column of the file", theirs, columns)


def _require_citations(papers: list[Sheet]) -> None:
    if any(sheet.layout.years or "references" in sheet.layout.ours for sheet in papers):
        return
    hint = (
        "If a column lists each paper's references, call it `references`, or import the table "
        "with --column references=NAME. In Python, build_corpus takes a table of citations."
    )
    dated = [name for name in papers[0].layout.columns if dialects.YEAR.search(name)]
    if len(dated) > 1:
        hint += f" If columns such as {dated[0]!r} hold a year's citations, name each with"
        hint += " --column YEAR=NAME."
    raise CitebenchError(
        f"{papers[0].table.source} comes without citations.csv, counts.csv, references, or a "
        f"column of counts for each year. {hint}"
    )


def _require_same_years(papers: list[Sheet]) -> None:
    sources = {}
    for sheet in papers:
        years = sheet.layout.years.values()
        sources[f"{min(years)}-{max(years)}" if years else "no year"] = sheet.table.source
    if len(sources) > 1:
        spans = ", ".join(f"{span} in {source}" for span, source in sources.items())
        raise CitebenchError(
            f"The files count different years: {spans}. A year that one lacks is unknown, not "
            "zero. Give them the same columns, and end them with the same export."
        )
