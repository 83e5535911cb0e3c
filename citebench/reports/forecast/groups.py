"""The totals of groups, and what a reader should know of how the groups were made."""

import polars as pl

from citebench.errors import count_of, first_few
from citebench.forecasting.groups import Grouping
from citebench.forecasting.groups.totals import DESCRIPTIONS, TOP_PERCENT
from citebench.reports.forecast.columns import MOST_GROUPS, readable
from citebench.reports.pages.blocks import Block, Heading, Items

_JOINS_NAMED = 3
_DECIMALS = 1
# In percent, and in papers. Of one or two papers, one always makes half.
_HALF = 50
_SEVERAL = 3


def totals_blocks(
    totals: pl.DataFrame, grouping: Grouping, *, fractional: bool, is_backtested: bool
) -> list[Block]:
    """The first groups among the `totals` of a `grouping`, whose counting may be `fractional`.

    Unless the forecast `is_backtested`, no group can be.
    """
    heading = f"By {grouping.header}"
    if totals.height > MOST_GROUPS:
        heading += f", the first {MOST_GROUPS} of {totals.height:,}"
    first = with_namesakes_told_apart(totals).head(MOST_GROUPS)
    first = first.drop("counts", TOP_PERCENT, *DESCRIPTIONS, strict=False)
    blocks: list[Block] = [
        Heading(heading),
        readable(first.with_columns(pl.col(pl.Float64).round(_DECIMALS))),
    ]
    remarks = group_remarks(totals, grouping, fractional=fractional, is_backtested=is_backtested)
    return [*blocks, Items(remarks)] if remarks else blocks


def group_remarks(
    totals: pl.DataFrame, grouping: Grouping, *, fractional: bool, is_backtested: bool
) -> list[str]:
    """What to know of the `totals` of a `grouping`; `fractional` and `is_backtested` as above."""
    return [
        *_dominated(totals),
        *_counting(grouping, fractional),
        *_spellings(totals, grouping),
        *_backtest(totals, is_backtested),
    ]


def with_namesakes_told_apart(totals: pl.DataFrame) -> pl.DataFrame:
    """The `totals`, in which groups of the same name have their ids after it."""
    if "id" not in totals.columns:
        return totals
    name, short_id = pl.first(), pl.col("id").str.split("/").list.last()
    with_id = pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, short_id))
    return totals.with_columns(pl.coalesce(with_id, name).alias(totals.columns[0]))


def _joined(totals: pl.DataFrame) -> pl.DataFrame:
    if "also_written" not in totals.columns:
        return pl.DataFrame()
    return totals.select(pl.first(), "also_written").drop_nulls()


def _dominated(totals: pl.DataFrame) -> list[str]:
    dominated = totals.filter(pl.col(TOP_PERCENT) > _HALF, pl.col("papers") >= _SEVERAL)
    if dominated.is_empty():
        return []
    names = first_few(dominated.to_series().cast(pl.String))
    groups = count_of(dominated.height, "group")
    return [f"In {groups} of several papers ({names}), one paper makes over half of the total."]


def _counting(grouping: Grouping, fractional: bool) -> list[str]:
    remarks = []
    if grouping.is_from_addresses:
        remarks.append(f"The {grouping.header} are picked from postal addresses, by rule of thumb.")
    if not grouping.members["id"].is_duplicated().any():
        return remarks
    if fractional:
        return [*remarks, "A paper's groups share it equally, so they add up to the total."]
    return [
        *remarks,
        "A paper counts in full for each of its groups, so they add up to more than the total. "
        "--fractional shares it among them.",
    ]


def _spellings(totals: pl.DataFrame, grouping: Grouping) -> list[str]:
    remarks = []
    if (joined := _joined(totals)).height:
        examples = [
            f"{name} (with and without an id)" if others == name else f"{name} (also {others})"
            for name, others in joined.head(_JOINS_NAMED).rows()
        ]
        remarks.append(
            f"Spellings were joined for {count_of(joined.height, 'name')}, such as "
            f"{', '.join(examples)}. The file of totals lists them all, under also_written."
        )
    if apart := grouping.kept_apart:
        remarks.append(
            "A name that resembles another group's is kept apart unless the data shows that they "
            f"are the same. That concerns {count_of(len(apart), 'name')}: {first_few(apart)}."
        )
    return remarks


def _backtest(totals: pl.DataFrame, is_backtested: bool) -> list[str]:
    if "backtest_papers" not in totals.columns:
        lacking = "The saved file has no backtest of single papers. Fit again to see the groups'."
        return [lacking] if is_backtested else []
    if not (without := int((totals["backtest_papers"] == 0).sum())):
        return []
    return [
        f"The backtest is empty for {count_of(without, 'group')} with no paper in it. A backtest "
        "has only the papers that could be forecast back then, or a sample with --max-targets."
    ]
