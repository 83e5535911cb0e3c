"""The table of a forecast, under headers that name the calendar years, and its totals by group."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.data.corpus.columns import clean_list
from citebench.data.formats.table import snake_case
from citebench.errors import unknown_name

_COUNTS = {"prediction": "likely", "expected": "expected", "lower": "low", "upper": "high"}
NO_GROUP = "(none)"


@dataclass(frozen=True)
class Window:
    """The years from `first` on, through each of the `steps`."""

    first: int
    steps: tuple[int, ...]

    def label(self, step: int | None = None, joiner: str = "-") -> str:
        return span(self.first, self.first + (step or self.steps[-1]) - 1, joiner)

    def column(self, name: str, step: int | None = None) -> str:
        return f"{name}_{self.label(step, '_')}"

    def rows(
        self, ids: pl.Series, years: Ints, answer: dict[str, Floats], model: str
    ) -> pl.DataFrame:
        """A model's answer, which has a column for each step."""
        counts = {
            self.column(header, step): values
            for name, header in _COUNTS.items()
            if name in answer
            for step, values in zip(self.steps, answer[name].T, strict=True)
        }
        others = {name: values[:, -1] for name, values in answer.items() if name not in _COUNTS}
        return pl.DataFrame({"id": ids, "year": years} | counts | others).with_columns(
            model=pl.lit(model)
        )


def span(first: int, last: int, joiner: str = "-") -> str:
    return str(first) if first == last else f"{first}{joiner}{last}"


def groups_of(
    papers: pl.DataFrame, extras: pl.DataFrame | None, column: str | None
) -> pl.DataFrame | None:
    """`id` and the column to group by, as lists: a paper counts in full for each of its authors, say."""
    if column is None:
        return None
    table = papers.drop("title", "abstract", "venue_year")
    table = (
        table if extras is None else table.with_columns(extras.drop(table.columns, strict=False))
    )
    if (name := snake_case(column)) not in table.columns[1:]:
        raise unknown_name("column to group by", column, table.columns[1:])
    values = (
        pl.col(name)
        if table.schema[name].is_nested()
        else pl.concat_list(pl.col(name).cast(pl.String))
    )
    spaced = table.select(values.list.eval(pl.element().str.replace_all(r"\s+", " "))).to_series()
    # The forecast has columns of its own under these names.
    return pl.DataFrame(
        [
            table["id"],
            clean_list(spaced).alias(
                f"your_{name}" if name in {"model", "counts", "papers"} else name
            ),
        ]
    )


def by_group(table: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """A row for each paper and `group` of it. Spellings that differ only in case are one group."""
    pairs = (
        groups.select("id", group=pl.nth(1))
        .explode("group", empty_as_null=True)
        .with_columns(pl.col("group").fill_null(NO_GROUP))
    )
    return table.drop("group", strict=False).join(
        pairs.with_columns(pl.col("group").first().over(pl.col("group").str.to_lowercase())).unique(
            maintain_order=True
        ),
        on="id",
        maintain_order="left",
    )


def so_far_column(corpus: Corpus) -> str:
    last = corpus.last_full_year
    return (
        f"citations_to_{last}"
        if corpus.is_counted().all()
        else f"citations_{span(corpus.first_counted_year, last, '_')}"
    )


def forecast_table(
    corpus: Corpus,
    papers: pl.DataFrame,
    rows: pl.DataFrame,
    window: Window,
    groups: pl.DataFrame | None,
) -> pl.DataFrame:
    """One row for each of the `papers`, the highest first. Any other `rows` serve only as peers."""
    expected, so_far = window.column("expected"), so_far_column(corpus)
    rows = (
        rows
        if expected in rows.columns
        else rows.with_columns(
            pl.lit(None, pl.Float64).alias(window.column(name)) for name in ("likely", "expected")
        )
    )
    score = pl.col(expected).round(9)
    rows = rows.with_columns(
        percentile_in_year=(100 * (score.rank() - 0.5) / pl.len()).over("year").round(1)
    )
    history = pl.DataFrame(
        {"id": corpus.papers["id"], so_far: corpus.citation_counts(last=corpus.last_full_year)}
    )
    table = (
        papers.select("id", "title", "year")
        .join(history, on="id", how="left")
        .with_columns(pl.col(so_far).fill_null(0))
    )
    counts = pl.col(f"^({'|'.join(_COUNTS.values())})_.*$")
    ordered = rows.select("id", counts, "percentile_in_year").with_columns(rows.drop("year"))
    table = table.join(ordered, on="id").sort(
        expected, "id", descending=[True, False], nulls_last=True
    )
    if groups is not None and groups.columns[1] not in table.columns:
        table = table.join(
            groups.with_columns(pl.nth(1).list.join("; ")), on="id", maintain_order="left"
        )
    source = f"outside, {span(*corpus.counted)}" if corpus.counted else "within the corpus"
    # Medians and ends of intervals need no finer digits, in which a model may only be breaking ties.
    return table.with_columns(pl.col("^(likely|low|high)_.*$").round(2)).with_columns(
        pl.col(pl.Float64).round(3), counts=pl.lit("simulated" if corpus.simulated else source)
    )


def totals(
    table: pl.DataFrame,
    groups: pl.DataFrame,
    window: Window,
    tested: pl.DataFrame | None,
    tested_years: Sequence[int],
) -> pl.DataFrame:
    """Only expected counts add up. The backtest's stand beside them, for the papers that it had."""
    counts = pl.col(r"^(citations|expected)_(to_)?\d.*$")
    sums = (
        by_group(table, groups)
        .group_by("group")
        .agg(pl.len().alias("papers"), pl.when(counts.count() > 0).then(counts.sum()))
    )
    if tested is not None and (earlier := by_group(tested, groups)).height:
        past = earlier.group_by("group").agg(
            pl.col("expected", "true")
            .sum()
            .name.map(lambda name: f"backtest_{name}_{span(tested_years[0], tested_years[1], '_')}")
        )
        sums = sums.join(past, on="group", how="left")
    sums = sums.with_columns(pl.col(pl.Float64).round(1), counts=pl.lit(table["counts"][0]))
    return sums.sort(
        window.column("expected"), "group", descending=[True, False], nulls_last=True
    ).rename({"group": groups.columns[1]})
