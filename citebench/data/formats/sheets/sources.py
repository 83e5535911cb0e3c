"""Opens the tables among files, folders and data frames, and checks that they fit together."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from citebench._support.frames import Frame
from citebench.data.corpus.references import clean_references
from citebench.data.formats.batch import Chunks, Reading
from citebench.data.formats.detection import recognize
from citebench.data.formats.files import files_in, is_data, stem
from citebench.data.formats.sheets import dialects, edge_lists, folders
from citebench.data.formats.sheets.exports import EXPORTS, Export
from citebench.data.formats.sheets.layout import ROLES, Layout
from citebench.data.formats.sheets.sheet import Sheet
from citebench.data.formats.table import TableSource, check_mapping, open_table
from citebench.errors import CitebenchError, NoCitationsError, first_few


def chunks(sources: Sequence[Path | Frame], reading: Reading) -> Chunks:
    """The batches of the `sources`, with the columns that `reading` maps.

    A folder holds `papers`, and `citations` or `counts`. Files that are named can have any name.
    """
    found = [each for source in sources for each in _tables_in(source)]
    formats = [_format_of(source, reading) for source in found]
    # Beside a table with a header, ids are text as they are everywhere.
    is_snap = set(formats) == {edge_lists.NAME}
    sheets = []
    for source, name in zip(found, formats, strict=True):
        if name == edge_lists.NAME and isinstance(source, Path):
            table, meaning = edge_lists.open_pairs(source, reading.columns.values())
            table = edge_lists.without_padding(table) if is_snap else table
            sheets.append(_sheet(table, reading, meaning))
        else:
            role = stem(source) if isinstance(source, Path) and stem(source) in ROLES else None
            export = EXPORTS.get(name)
            sheets.append(_sheet(_open(source, reading, export), reading, export, role))
    yield from _batches(sheets, reading)


def chunks_of(tables: Sequence[TableSource], reading: Reading) -> Chunks:
    """The batches of `tables` that another reader opened, with the columns that `reading` maps."""
    return _batches([_sheet(table, reading) for table in tables], reading)


def read_papers(source: Path | Frame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The papers of a `source`, which need have no year, and its further columns."""
    table = _open(source, Reading(), None)
    layout = Layout.of(table.empty.columns, {})
    layout.require([name for name in layout.needed("papers") if name != "year"], table)
    sheet, raw = Sheet(table, layout, "papers"), table.whole()
    papers = sheet.papers(raw, raw)
    if "references" in papers.columns:
        papers = papers.with_columns(clean_references(papers["references"], papers["id"]))
    return papers, sheet.extras(raw)


def _tables_in(source: Path | Frame) -> Sequence[Path | Frame]:
    if not isinstance(source, Path):
        return [source]
    if source.is_dir() and folders.has_papers(source):
        return folders.tables_in(source)
    return files_in([source], is_data)


def _format_of(source: Path | Frame, reading: Reading) -> str:
    kind = recognize(source)
    return kind.spec.name if kind else reading.format


def _open(source: Path | Frame, reading: Reading, export: Export | None) -> TableSource:
    own_names = [name for names in export.names.values() for name in names] if export else []
    expected = [*dialects.KNOWN_NAMES, *own_names, *reading.columns.values()]
    return open_table(source, expected=expected, header_rule=dialects.with_years_from_above)


def _sheet(
    table: TableSource, reading: Reading, export: Export | None = None, role: str | None = None
) -> Sheet:
    layout = Layout.of(table.empty.columns, reading.columns, export)
    return Sheet(table, layout, role or layout.likely_role(), papers_only=reading.papers_only)


def _batches(sheets: list[Sheet], reading: Reading) -> Chunks:
    _check_mapping(reading, sheets)
    papers = [sheet for sheet in sheets if sheet.role == "papers"]
    if not reading.papers_only:
        _check_columns(sheets, papers)
    if not papers:
        named = first_few(sheet.table.source for sheet in sheets)
        raise CitebenchError(
            f"None of {named} is a table of papers, with one row for each. Add one that has each "
            "paper's id and year."
        )
    ordered = sorted(sheets, key=lambda sheet: ROLES.index(sheet.role))
    for sheet in papers if reading.papers_only else ordered:
        yield from sheet.batches()


def _check_mapping(reading: Reading, sheets: list[Sheet]) -> None:
    columns = {name for sheet in sheets for name in sheet.layout.columns}
    years = filter(dialects.YEAR.fullmatch, reading.columns)
    check_mapping(reading.columns, [*dialects.ALIASES, *years], columns)


def _check_columns(sheets: list[Sheet], papers: list[Sheet]) -> None:
    unknown = [sheet for sheet in papers if not sheet.layout.ours]
    if unknown and len(unknown) < len(sheets):
        # Beside papers, a table without any name that we know is most likely their citations.
        unknown[0].layout.require(("citing", "cited"), unknown[0].table)
    if len(papers) == len(sheets):
        _require_citations(papers)
    for sheet in sheets:
        sheet.layout.require(sheet.layout.needed(sheet.role), sheet.table)
    _require_one_kind(papers)


def _require_citations(papers: list[Sheet]) -> None:
    if any(sheet.layout.has_citations for sheet in papers):
        return
    layout, source = papers[0].layout, papers[0].table.source
    if layout.export:
        cause = f"{source} has neither references nor yearly counts."
        raise NoCitationsError(f"{cause} {layout.export.without_references}".strip())
    hint = (
        "If a column lists each paper's references, call it `references`, or import the table "
        "with --column references=NAME."
    )
    dated = [name for name in layout.columns if dialects.YEAR.search(name)]
    if len(dated) > 1:
        hint += f" If columns such as {dated[0]!r} hold a year's citations, name each with"
        hint += " --column YEAR=NAME."
    raise NoCitationsError(
        f"{source} comes without citations.csv, counts.csv, references, or a column of counts for "
        f"each year, and lifetime totals cannot stand in for them. {hint}"
    )


def _require_one_kind(papers: list[Sheet]) -> None:
    """Raise if the tables of `papers` count different years, or would list a paper twice."""
    spans, keys = {}, {}
    for sheet in papers:
        years = sheet.layout.years.values()
        spans[f"{min(years)}-{max(years)}" if years else "no year"] = sheet.table.source
        if sheet.layout.export:
            keys[sheet.layout.ours.get("id")] = sheet.table.source
    if len(spans) > 1:
        listed = ", ".join(f"{span} in {source}" for span, source in spans.items())
        raise CitebenchError(
            f"The files count different years: {listed}. A year that one lacks is unknown, not "
            "zero. Give them the same columns, and end them with the same export."
        )
    if len(keys) > 1:
        listed = ", ".join(f"{key!r} in {source}" for key, source in keys.items())
        raise CitebenchError(
            f"The files know their papers by different ids: {listed}. A paper that is in both "
            "would count twice. Name the files of one database."
        )
