"""Papers in groups, such as venues or departments, and the totals of each."""

import re
from collections.abc import Sequence

import polars as pl

from citebench.data.corpus.columns import clean_list
from citebench.data.formats.table import snake_case
from citebench.errors import unknown_name
from citebench.forecasting.window import Window, span

NO_GROUP = "(none)"
# A forecast or its totals have columns of their own under these names.
_TAKEN = {"model", "counts", "papers"}
_AFTER_THE_GROUP = re.compile(r"papers,citations_\w+(,expected_\w+)+(,backtest_\w+)*,counts")


def groups_of(papers: pl.DataFrame, extras: pl.DataFrame | None, column: str) -> pl.DataFrame:
    """Each paper's `id` and its groups as a list, from a `column` of the `papers` or `extras`."""
    table = papers.drop("title", "abstract", "venue_year")
    if extras is not None:
        table = table.with_columns(extras.drop(table.columns, strict=False))
    name, known = snake_case(column), table.drop("id").columns
    if name not in known:
        raise unknown_name("column to group by", column, known)
    values = pl.col(name)
    if not table.schema[name].is_nested():
        values = pl.concat_list(values.cast(pl.String))
    spaced = table.select(values.list.eval(pl.element().str.replace_all(r"\s+", " "))).to_series()
    header = f"your_{name}" if name in _TAKEN else name
    return pl.DataFrame([table["id"], clean_list(spaced).alias(header)])


def by_group(table: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Each row of a `table` once for each of its paper's `groups`, which is named in `group`.

    Spellings that differ only in case are one group.
    """
    pairs = groups.select("id", group=pl.nth(1)).explode("group", empty_as_null=True)
    group = pl.col("group")
    pairs = pairs.with_columns(group.fill_null(NO_GROUP))
    pairs = pairs.with_columns(group.first().over(group.str.to_lowercase()))
    pairs = pairs.unique(maintain_order=True)
    return table.drop("group", strict=False).join(pairs, on="id", maintain_order="left")


def totals(
    table: pl.DataFrame,
    groups: pl.DataFrame,
    window: Window,
    backtested: pl.DataFrame | None,
    backtest_years: Sequence[int],
) -> pl.DataFrame:
    """The sums of a forecast's `table` over its `window`, for each of the `groups`.

    Only expected counts add up. Beside them stand the sums of the `backtested` papers in the
    `backtest_years`.
    """
    counts = pl.col(r"^(citations|expected)_(to_)?\d.*$")
    known_sums = pl.when(counts.count() > 0).then(counts.sum())
    sums = by_group(table, groups).group_by("group").agg(pl.len().alias("papers"), known_sums)
    if backtested is not None and (earlier := by_group(backtested, groups)).height:
        years = span(backtest_years[0], backtest_years[-1], "_")
        past = pl.col("expected", "true").sum().name.map(lambda name: f"backtest_{name}_{years}")
        sums = sums.join(earlier.group_by("group").agg(past), on="group", how="left")
    sums = sums.with_columns(pl.col(pl.Float64).round(1), counts=pl.lit(table["counts"][0]))
    sums = sums.sort(window.column("expected"), "group", descending=[True, False], nulls_last=True)
    return sums.rename({"group": groups.columns[1]})


def is_totals_table(columns: Sequence[str]) -> bool:
    """Whether these `columns` are those of `totals`."""
    return bool(_AFTER_THE_GROUP.fullmatch(",".join(columns[1:])))
