"""From two tables as a reader found them to a clean `Corpus`."""

from collections import Counter
from datetime import date

import numpy as np
import polars as pl

from citebench.data.corpus.columns import clean_ids, clean_list, clean_text, clean_years
from citebench.data.corpus.corpus import PAPER_SCHEMA, Corpus, Dropped, Ints
from citebench.data.corpus.counts import clean_counts, covered_years, tally
from citebench.errors import CitebenchError, first_few

# With fewer papers in a year, a drop to the next one may be chance.
_TELLING_YEAR = 20


def build_corpus(
    papers: pl.DataFrame,
    citations: pl.DataFrame | None = None,
    *,
    counts: pl.DataFrame | None = None,
    last_full_year: int | None = None,
    simulated: bool = False,
) -> Corpus:
    """Check, clean and sort a table of papers, and one of citations, of yearly counts, or both.

    `papers` needs `id` and `year`; `citations` needs `citing` and `cited`, as ids; `counts` needs `id`,
    `year` and `count`. Columns outside `PAPER_SCHEMA` are left behind, so lifetime totals never enter.
    Without `last_full_year`, the last year counts as unfinished.
    """
    if citations is None:
        citations = pl.DataFrame(schema={"citing": pl.String, "cited": pl.String})
    require_columns(papers, ("id", "year"), "The table of papers")
    require_columns(citations, ("citing", "cited"), "The table of citations")
    if papers.is_empty():
        raise CitebenchError("The corpus has no papers.")
    papers = clean_papers(papers).sort("year", "id")
    refuse_repeats(papers["id"])
    years, rows = papers["year"].to_numpy(), pl.int_range(papers.height, dtype=pl.Int32, eager=True)

    def row_of(ids: pl.Series) -> Ints:
        return (
            clean_ids(ids)
            .replace_strict(papers["id"], rows, default=-1, return_dtype=pl.Int32)
            .to_numpy()
        )

    links, dropped = link(
        [pack(row_of(citations["citing"]), row_of(citations["cited"]))], citations.height, years
    )
    counted = None
    if counts is not None:
        require_columns(counts, ("id", "year", "count"), "The table of counts")
        counts = clean_counts(counts)
        counted = covered_years(counts)
        counts = tally(counts.with_columns(cited=row_of(counts["id"])), years, counted)
    elif links.is_empty():
        examples = (
            f" Its first cited ids: {first_few(citations['cited'])}." if citations.height else ""
        )
        raise CitebenchError(
            f"None of the {citations.height:,} citations joins two papers of the corpus.{examples} "
            f"The papers' first ids: {first_few(papers['id'])}."
        )
    if last_full_year is None:
        last_full_year = guess_last_full_year(
            Counter(dict(papers["year"].value_counts().rows())), counted
        )
    return Corpus(papers, links, last_full_year, simulated, dropped, counts, counted)


def guess_last_full_year(papers: Counter[int], counted: tuple[int, int] | None) -> int:
    """The year before the last, given the number of papers in each. The present year is never full."""
    if counted:
        return min(counted[1], date.today().year) - 1
    # A late stray beyond a gap does not count.
    year = max((year for year in papers if year + 1 in papers), default=max(papers) - 1)
    # Nor do a few papers dated ahead make a thin year full, and dumps thin out over more than one year.
    while papers[year - 1] >= _TELLING_YEAR and papers[year] / papers[year - 1] < (
        0.85 if papers[year + 1] < 0.05 * papers[year] else 0.5
    ):
        year -= 1
    return min(year, date.today().year - 1)


def check_last_full_year(year: int, first: int, last: int) -> int:
    """A last full year that a user gave, for counts that run from `first` to `last`."""
    if not first <= year <= last:
        raise CitebenchError(
            f"The last full year cannot be {year}: the corpus's citations span {first}-{last}."
        )
    if year >= date.today().year:
        raise CitebenchError(f"The last full year cannot be {year}: that year has not ended.")
    return year


def require_columns(
    table: pl.DataFrame,
    names: tuple[str, ...],
    source: str,
    kind: type[CitebenchError] = CitebenchError,
) -> None:
    """Raise an error that names `source` and the first of `names` that the table lacks."""
    for name in names:
        if name not in table.columns:
            raise kind(f"{source} has no column {name!r}. Its columns: {', '.join(table.columns)}.")


def refuse_repeats(ids: pl.Series) -> None:
    repeated = ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)
    if len(repeated):
        raise CitebenchError(
            f"Duplicate paper ids ({len(repeated):,}): {first_few(repeated)}. Give each paper one row."
        )


def clean_papers(raw: pl.DataFrame) -> pl.DataFrame:
    """The columns of `PAPER_SCHEMA`, with the rows in their order."""
    ids = clean_ids(raw["id"])
    if ids.has_nulls():
        raise CitebenchError(
            f"Paper number {ids.is_null().arg_true()[0] + 1} in the table has no id."
        )
    raw = raw.with_columns(
        pl.lit(None, pl.String).alias(name) for name in PAPER_SCHEMA if name not in raw.columns
    )
    papers = pl.DataFrame(
        [
            ids,
            clean_years(raw["year"], ids, optional=False),
            clean_years(raw["venue_year"], ids, optional=True),
            *(clean_text(raw[name]) for name in ("title", "abstract", "venue")),
            *(clean_list(raw[name]) for name in ("authors", "affiliations", "keywords")),
        ]
    )
    venue_year = pl.when(pl.col("venue").is_not_null()).then(
        pl.max_horizontal("venue_year", "year")
    )
    return papers.with_columns(venue_year=venue_year).select(PAPER_SCHEMA.names())


def pack(citing: Ints, cited: Ints) -> Ints:
    """Each citation between two known rows as one number. An unknown end is -1."""
    return (citing.astype(np.int64) << 32 | cited)[(citing >= 0) & (cited >= 0)]


def link(parts: list[Ints], total: int, years: Ints) -> tuple[pl.DataFrame, Dropped]:
    """The table of citations, from what `pack` kept of `total`. Empties `parts`, to spare memory."""
    pairs = np.concatenate([np.empty(0, np.int64), *parts])
    parts.clear()
    pairs.sort()
    cited, citing = pairs.view("<i4").reshape(-1, 2).T
    kept = citing != cited
    proper = int(kept.sum())
    kept[1:] &= pairs[1:] != pairs[:-1]
    dropped = Dropped(total - len(pairs), len(pairs) - proper, proper - int(kept.sum()))
    citing, cited = citing[kept], cited[kept]
    del pairs
    # Rows ascend with the year, so the later paper is the one with the higher row.
    dates = years.astype(np.int16)[np.maximum(citing, cited)]
    order = np.argsort(dates, kind="stable")
    return pl.DataFrame(
        {"citing": citing[order], "cited": cited[order], "year": dates[order].astype(np.int32)}
    ), dropped
