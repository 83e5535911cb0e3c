"""Counts with a column for each year, turned into rows."""

from collections.abc import Mapping

import polars as pl

from citebench.data.corpus.columns import clean_text
from citebench.errors import CitebenchError

_ZERO = r"^0(?:[.,]0+)?(?:[eE]\+?0+)?$"


class YearColumns:
    """Reads the columns of counts of one table, piece by piece.

    Where the table never writes 0, an empty cell stands for it. One that has both is refused.

    Parameters
    ----------
    years
        The year of each column.
    source
        What messages call the table.
    """

    def __init__(self, years: Mapping[str, int], source: str) -> None:
        self._years = years
        self._source = source
        self._writes_zero = False
        self._first_blank = ""

    def counts(self, raw: pl.DataFrame, ids: pl.Series, born: pl.Series | None) -> pl.DataFrame:
        """`id`, `year` and `count`, from `raw` rows of papers with these `ids`, `born` then."""
        cells = self._cells(raw, ids, born)
        if born is not None:
            self._refuse_ambiguous_blanks(cells)
        # Some exports have columns of zeros back to 1900. One zero is enough to show that a year,
        # or a paper, is covered.
        is_first = pl.col("year").is_first_distinct() | pl.col("id").is_first_distinct()
        return cells.drop_nulls("count").filter((pl.col("count") != "0") | is_first).drop("born")

    def _cells(self, raw: pl.DataFrame, ids: pl.Series, born: pl.Series | None) -> pl.DataFrame:
        """A row for each cell, with null for an empty one."""
        columns = [
            raw[name].cast(pl.String).str.strip_chars().replace(["", "-"], None).alias(str(year))
            for name, year in self._years.items()
        ]
        wide = pl.DataFrame([ids.alias("id"), *columns])
        wide = wide.with_columns(born=0 if born is None else born)
        cells = wide.unpivot(index=["id", "born"], variable_name="year", value_name="count")
        cells = cells.cast({"year": pl.Int32})
        # NA means unknown, which is right only before a paper's year, and in a year with no counts
        # at all. Elsewhere it stays, to be refused as a count.
        known = pl.col("known")
        is_due = (pl.col("year") >= pl.col("born")) & known.any().over("year")
        cells = cells.with_columns(known=clean_text(cells["count"]).is_not_null())
        return cells.with_columns(count=pl.when(known | is_due).then("count")).drop("known")

    def _refuse_ambiguous_blanks(self, cells: pl.DataFrame) -> None:
        year_has_counts = pl.col("count").is_not_null().any().over("year")
        due = cells.filter(pl.col("year") >= pl.col("born"), year_has_counts)
        self._writes_zero |= bool(due["count"].str.contains(_ZERO).any())
        blanks = due.filter(pl.col("count").is_null())
        if blanks.height and not self._first_blank:
            self._first_blank = f"{blanks['id'][0]!r} in {blanks['year'][0]}"
        if self._writes_zero and self._first_blank:
            raise CitebenchError(
                f"{self._source} writes 0 for no citations, but also leaves counts empty, as for "
                f"{self._first_blank}. An empty count could mean none or unknown. Write 0, or "
                "remove that row or column."
            )
