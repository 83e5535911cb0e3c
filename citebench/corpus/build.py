"""From two tables as a reader found them to a clean `Corpus`."""

from datetime import date

import polars as pl

from citebench.corpus.corpus import PAPER_SCHEMA, Corpus, Dropped
from citebench.errors import CitebenchError, first_few

FIRST_YEAR = 1000
# Journals date their issues ahead, but a year beyond that is a typing error.
YEARS_AHEAD = 2

# Where a date holds its year: 2019, 2019.0, 2019-03-01, 1/3/2019, March 2019, 20190301, ...
_YEAR_PATTERNS = (
    r"^(\d{4})(?:[.,]0+)?$",
    r"^(\d{4})(?:[-/]\d{1,2}(?:\D|$)|\.\d{1,2}\.\d|[-/. ]+\p{L}{3})",
    r"^(?:(?:\p{L}{3,}|\d{1,2}(?:st|nd|rd|th)?)[-/., ]+){1,3}(\d{4})(?:[ T,].*)?$",
    r"^(\d{4})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])$",
)


def build_corpus(
    papers: pl.DataFrame,
    citations: pl.DataFrame,
    *,
    last_full_year: int | None = None,
    simulated: bool = False,
) -> Corpus:
    """Check, clean and sort a table of papers and one of citations.

    `papers` needs `id` and `year`; `citations` needs `citing` and `cited`, as ids. Columns outside
    `PAPER_SCHEMA` are left behind, so lifetime totals never enter. Without `last_full_year`, the
    last year counts as unfinished.
    """
    require_columns(papers, ("id", "year"), "The table of papers")
    require_columns(citations, ("citing", "cited"), "The table of citations")
    if papers.is_empty():
        raise CitebenchError("The corpus has no papers.")
    papers = _clean_papers(papers)
    links, dropped = _link(papers, citations)
    if links.is_empty():
        examples = f" Its first cited ids: {first_few(citations['cited'])}." if citations.height else ""
        raise CitebenchError(
            f"None of the {citations.height:,} citations joins two papers of the corpus.{examples} "
            f"The papers' first ids: {first_few(papers['id'])}."
        )
    if last_full_year is None:
        last_full_year = papers["year"][-1] - 1
    return Corpus(papers, links, last_full_year, simulated, dropped)


def require_columns(table: pl.DataFrame, names: tuple[str, ...], source: str) -> None:
    """Raise an error that names `source` and the first of `names` that the table lacks."""
    for name in names:
        if name not in table.columns:
            raise CitebenchError(f"{source} has no column {name!r}. Its columns: {', '.join(table.columns)}.")


def clean_ids(ids: pl.Series) -> pl.Series:
    """Ids as text. DOIs are lower-cased, since their case has no meaning."""
    if ids.dtype.is_nested():
        raise CitebenchError(f"Column {ids.name!r} must hold one id in each row, not {ids.dtype}.")
    if ids.dtype.is_float() and (ids.fill_nan(None).drop_nulls() % 1 == 0).all():
        ids = ids.fill_nan(None).cast(pl.Int64, strict=False)
    text = _text(ids.name)
    is_doi = text.str.contains(r"(?i)^(?:doi:|https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/")
    return ids.to_frame().select(pl.when(is_doi).then(text.str.to_lowercase()).otherwise(text)).to_series()


def _text(name: str) -> pl.Expr:
    stripped = pl.col(name).cast(pl.String).str.strip_chars()
    return pl.when(stripped != "").then(stripped).alias(name)


def _text_list(column: pl.Series) -> pl.Series:
    items = column.cast(pl.List(pl.String)) if column.dtype.is_nested() else column.cast(pl.String).str.split(";")
    item = pl.element().str.strip_chars()
    return items.fill_null([]).list.eval(item).list.filter(pl.element() != "").list.unique(maintain_order=True)


def _years(column: pl.Series, ids: pl.Series, *, optional: bool) -> pl.Series:
    text = column.to_frame().select(_text(column.name)).to_series().replace("NaN", None)
    spellings = text.drop_nulls().unique()
    parsed = spellings.to_frame().select(pl.coalesce(pl.first().str.extract(p) for p in _YEAR_PATTERNS))
    years = text.replace_strict(spellings, parsed.to_series().cast(pl.Int32), default=None, return_dtype=pl.Int32)
    last = date.today().year + YEARS_AHEAD
    wrong = ~years.is_between(FIRST_YEAR, last).fill_null(False)
    if optional:
        wrong &= text.is_not_null()
    if wrong.any():
        row = wrong.arg_true()[0]
        others = f" {wrong.sum() - 1:,} more papers have the same fault." if wrong.sum() > 1 else ""
        raise CitebenchError(
            f"The {column.name} of paper {ids[row]!r} is {text[row] or ''!r}, which is not a "
            f"four-digit year from {FIRST_YEAR} to {last}, or a date with one.{others}"
        )
    return years


def _clean_papers(raw: pl.DataFrame) -> pl.DataFrame:
    ids = clean_ids(raw["id"])
    if ids.has_nulls():
        raise CitebenchError(f"Paper number {ids.is_null().arg_true()[0] + 1} in the table has no id.")
    repeated = ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)
    if len(repeated):
        raise CitebenchError(
            f"Duplicate paper ids ({len(repeated):,}): {first_few(repeated)}. Give each paper one row."
        )
    raw = raw.with_columns(pl.lit(None, pl.String).alias(name) for name in PAPER_SCHEMA if name not in raw.columns)
    try:
        papers = raw.select(
            ids,
            _years(raw["year"], ids, optional=False),
            _years(raw["venue_year"], ids, optional=True),
            *(_text(name) for name in ("title", "abstract", "venue")),
            *(_text_list(raw[name]) for name in ("authors", "affiliations", "keywords")),
        )
    except pl.exceptions.PolarsError as error:
        raise CitebenchError(f"A column of the papers does not hold text: {str(error).splitlines()[0]}") from error
    venue_year = pl.when(pl.col("venue").is_not_null()).then(pl.max_horizontal("venue_year", "year"))
    return papers.with_columns(venue_year=venue_year).select(PAPER_SCHEMA.names()).sort("year", "id")


def _link(papers: pl.DataFrame, citations: pl.DataFrame) -> tuple[pl.DataFrame, Dropped]:
    rows = pl.int_range(papers.height, dtype=pl.Int32, eager=True)
    known = pl.DataFrame(
        clean_ids(citations[end]).replace_strict(papers["id"], rows, default=None, return_dtype=pl.Int32)
        for end in ("citing", "cited")
    ).drop_nulls()
    proper = known.filter(pl.col("citing") != pl.col("cited"))
    distinct = proper.unique()
    # Rows ascend with the year, so the later paper is the one with the higher row.
    later = distinct.select(pl.max_horizontal("citing", "cited")).to_series()
    links = distinct.with_columns(year=papers["year"].gather(later)).sort("year", "citing", "cited")
    dropped = Dropped(citations.height - known.height, known.height - proper.height, proper.height - distinct.height)
    return links, dropped
