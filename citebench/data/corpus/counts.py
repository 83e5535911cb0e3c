"""Yearly citation counts from outside a corpus."""

import numpy as np
import polars as pl

from citebench._support.progress import log
from citebench.data.corpus.columns import clean_ids, clean_text, clean_years
from citebench.data.corpus.corpus import Ints
from citebench.errors import CitebenchError, first_few

MAX_COUNT = 100_000_000
# A count is whole, so a mark before three digits groups thousands. Only 1.000 could be either.
_GROUPED = r"^[1-9]\d{0,2}(?:[,.'\s]\d{3})+$"
_AMBIGUOUS = r"^\d{1,3}\.000$"
_WHOLE = r"^(\d+)(?:[.,]0{1,2})?$"


def clean_counts(raw: pl.DataFrame, *, repeats: bool = False) -> pl.DataFrame:
    """`id`, `year` and `count`, as people write them. An empty count is an error, and by default so is a second one."""
    ids = clean_ids(raw["id"])
    years, text = clean_years(raw["year"], ids, optional=False), clean_text(raw["count"])
    spellings = text.drop_nulls().unique().to_frame()
    spelt = pl.col("count")
    grouped = spelt.str.contains(_GROUPED) & ~spelt.str.contains(_AMBIGUOUS)
    digits = (
        pl.when(grouped).then(spelt.str.replace_all(r"\D", "")).otherwise(spelt.str.extract(_WHOLE))
    )
    numbers = spellings.select(digits.cast(pl.Int32, strict=False)).to_series()
    counts = text.replace_strict(spellings["count"], numbers, default=None, return_dtype=pl.Int32)
    if (wrong := (counts > MAX_COUNT).fill_null(True)).any():
        row = wrong.arg_true()[0]
        raise CitebenchError(
            f"The count of paper {ids[row]!r} in {years[row]} is "
            f"{repr(text[row]) if text[row] else 'missing or unknown'}, but "
            f"must be a whole number from 0 to {MAX_COUNT:,}, in plain digits."
        )
    table = pl.DataFrame([ids, years, counts])
    if (
        not repeats
        and (repeated := table.filter(~pl.struct("id", "year").is_first_distinct())).height
    ):
        raise CitebenchError(
            f"Paper {repeated['id'][0]!r} has more than one count for {repeated['year'][0]}. Give it one row."
        )
    return table


def covered_years(counts: pl.DataFrame) -> tuple[int, int]:
    """The longest unbroken run of the years that have counts. A year without any is unknown, not zero."""
    # Zeros after the last citation are of years to come, and must not make the year before them look finished.
    seen = np.unique(
        counts.filter(pl.col("year") <= pl.col("year").filter(pl.col("count") > 0).max())["year"]
    )
    if not len(seen):
        raise CitebenchError("The yearly counts hold no citation.")
    runs = np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1)
    run = max(reversed(runs), key=len)
    if len(runs) > 1:
        log.warning(
            "Warning: no paper has a count for %s, so only %d-%d is used. If a year had no citations, write a 0.",
            first_few(np.setdiff1d(np.arange(seen[0], seen[-1]), seen).tolist()),
            run[0],
            run[-1],
        )
    return int(run[0]), int(run[-1])


def tally(counts: pl.DataFrame, years: Ints, counted: tuple[int, int]) -> pl.DataFrame:
    """A corpus's table of counts, from `cited` (a row, or -1 if unknown), `year` and `count`."""
    known = counts.filter(pl.col("cited") >= 0)
    if counts.height and known.is_empty():
        raise CitebenchError(
            f"None of the {counts.height:,} yearly counts has the id of a paper of the corpus."
        )
    if unknown := counts.height - known.height:
        log.warning(
            "Warning: %s yearly counts have the id of no paper of the corpus.", f"{unknown:,}"
        )
    known = known.filter(pl.col("count") > 0, pl.col("year").is_between(*counted))
    # As with citations, a preprint's counts are dated by the paper.
    dated = known.with_columns(
        year=np.maximum(known["year"].to_numpy(), years[known["cited"].to_numpy()])
    )
    return (
        dated.group_by("cited", "year")
        .agg(pl.col("count").sum())
        .cast(pl.Int32)
        .sort("year", "cited")
    )
