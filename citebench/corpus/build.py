"""From two tables as a reader found them to a clean `Corpus`."""

from datetime import date

import polars as pl

from citebench.corpus.columns import clean_ids, clean_list, clean_text, clean_years
from citebench.corpus.corpus import PAPER_SCHEMA, Corpus, Dropped
from citebench.errors import CitebenchError, first_few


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
        last_full_year = _last_full_year(set(papers["year"].unique()))
    return Corpus(papers, links, last_full_year, simulated, dropped)


def _last_full_year(years: set[int]) -> int:
    """The year before the last. A late stray beyond a gap does not count, and the present year is never full."""
    followed = max((year for year in years if year + 1 in years), default=max(years) - 1)
    return min(followed, date.today().year - 1)


def require_columns(table: pl.DataFrame, names: tuple[str, ...], source: str) -> None:
    """Raise an error that names `source` and the first of `names` that the table lacks."""
    for name in names:
        if name not in table.columns:
            raise CitebenchError(f"{source} has no column {name!r}. Its columns: {', '.join(table.columns)}.")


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
    papers = pl.DataFrame(
        [
            ids,
            clean_years(raw["year"], ids, optional=False),
            clean_years(raw["venue_year"], ids, optional=True),
            *(clean_text(raw[name]) for name in ("title", "abstract", "venue")),
            *(clean_list(raw[name]) for name in ("authors", "affiliations", "keywords")),
        ]
    )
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
