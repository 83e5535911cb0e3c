"""The steps that make a corpus's tables of papers and of citations."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from citebench.data.corpus.columns import clean_ids, clean_list, clean_text, clean_years
from citebench.data.corpus.corpus import PAPER_SCHEMA, Dropped, Ints
from citebench.data.corpus.people import clean_people
from citebench.errors import CitebenchError, first_few

_ROW_BITS = 32


def require_columns(
    table: pl.DataFrame,
    names: tuple[str, ...],
    source: str,
    kind: type[CitebenchError] = CitebenchError,
) -> None:
    """Raise this `kind` of error if the `table` from `source` lacks one of the `names`."""
    for name in names:
        if name not in table.columns:
            raise kind(f"{source} has no column {name!r}. Its columns: {', '.join(table.columns)}.")


def refuse_repeats(ids: pl.Series) -> None:
    """Raise if one of the papers' `ids` is there twice."""
    repeated = ids.filter(~ids.is_first_distinct()).unique(maintain_order=True)
    if len(repeated):
        raise CitebenchError(
            f"Duplicate paper ids ({len(repeated):,}): {first_few(repeated)}. Give each paper one "
            "row, or import with --column id=NAME if another column tells them apart."
        )


def refuse_missing_ids(ids: pl.Series) -> None:
    """Raise if one of the papers' `ids` is null."""
    if ids.has_nulls():
        number = ids.is_null().arg_true()[0] + 1
        raise CitebenchError(f"Paper number {number} in the table has no id.")


def with_all_columns(table: pl.DataFrame, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """The `table` with the columns of a `schema`, in its order. Those that it lacks are empty."""
    empty = (
        pl.lit([] if isinstance(kind, pl.List) else None, kind).alias(name)
        for name, kind in schema.items()
        if name not in table.columns
    )
    return table.with_columns(empty).select(*schema)


def clean_papers(raw: pl.DataFrame) -> pl.DataFrame:
    """The columns of `PAPER_SCHEMA`, from a `raw` table whose rows keep their order."""
    ids = clean_ids(raw["id"])
    refuse_missing_ids(ids)
    given = [_clean(raw[name], ids) for name in PAPER_SCHEMA if name in raw.columns]
    papers = with_all_columns(pl.DataFrame(given), PAPER_SCHEMA)
    has_venue = pl.col("venue").is_not_null()
    return papers.with_columns(
        venue_year=pl.when(has_venue).then(pl.max_horizontal("venue_year", "year"))
    )


def _clean(column: pl.Series, ids: pl.Series) -> pl.Series:
    kind = PAPER_SCHEMA[column.name]
    if column.name == "id":
        return ids
    if column.name == "authors":
        return clean_people(column)
    if column.name.endswith("year"):
        return clean_years(column, ids, optional=column.name != "year")
    return clean_list(column) if isinstance(kind, pl.List) else clean_text(column).cast(kind)


def pack(citing: Ints, cited: Ints) -> Ints:
    """Each citation from a row in `citing` to one in `cited` as one number.

    Those with an unknown end, which is -1, are left out.
    """
    return (citing.astype(np.int64) << _ROW_BITS | cited)[(citing >= 0) & (cited >= 0)]


def link(parts: list[Ints], total: int, years: Ints) -> tuple[pl.DataFrame, Dropped]:
    """The table of citations, and what was dropped of their `total`.

    `parts` come from `pack`, and the list is emptied to spare memory. `years` has each row's year.
    """
    pairs = np.concatenate([np.empty(0, np.int64), *parts])
    parts.clear()
    pairs.sort()
    cited, citing = pairs.view("<i4").reshape(-1, 2).T
    kept = citing != cited
    between_papers = int(kept.sum())
    kept[1:] &= pairs[1:] != pairs[:-1]
    dropped = Dropped(
        unknown_id=total - len(pairs),
        self_citation=len(pairs) - between_papers,
        duplicate=between_papers - int(kept.sum()),
    )
    citing, cited = citing[kept], cited[kept]
    del pairs
    # Rows ascend with the year, so the later paper is the one with the higher row.
    dates = years.astype(np.int16)[np.maximum(citing, cited)]
    order = np.argsort(dates, kind="stable")
    columns = {
        "citing": citing[order],
        "cited": cited[order],
        "year": dates[order].astype(np.int32),
    }
    return pl.DataFrame(columns), dropped
