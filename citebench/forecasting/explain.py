"""A forecast in words, tables and charts."""

import re
from collections.abc import Sequence
from math import exp

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus
from citebench.forecasting.outcome import Forecast
from citebench.forecasting.sheet import Window, by_group, so_far_column, span
from citebench.reports.pages.calibration import predicted_against_true
from citebench.reports.pages.charts import Axis, Chart, line_chart
from citebench.reports.pages.html import SIMULATED, Block, Figure, Heading, Items
from citebench.reports.pages.tables import Table

_NO_MERIT = (
    "A forecast of citations is no measure of merit. Citations follow a field's size, fashion and an author's network "
    "as much as a paper's worth. Do not use these figures to judge a paper or a person."
)
_TOP, _TRAJECTORIES, _YEARS_BACK, _MOST_GROUPS = 25, 6, 12, 30


def summary(
    made: Forecast, model: str, window: Window, remarks: list[str], *, simulated: bool
) -> list[Block]:
    test = made.backtest
    true, own = test["true_total"], test["models"][model]
    rows = [
        [
            name,
            f"{scores['male']:.4f}",
            f"{scores['expected_total']:,.0f}",
            f"{true:,}",
            f"{scores['expected_total'] / true - 1:+.0%}" if true else "",
        ]
        for name, scores in test["models"].items()
    ]
    errors = [
        f"A paper's likely count was off by a factor of {exp(own['male']):.2f} on average (in 1 + citations). "
        "Single papers miss by far more.",
        f"The likely counts summed to {own['likely_total']:,.0f}. They are medians: for a total, "
        "add up the expected counts.",
    ]
    if own["coverage_cited"] is not None:
        errors.append(
            f"The range from low to high held {own['coverage_cited']:.0%} of the papers that were forecast a citation "
            "or more; it aims at 80%."
        )
    errors += [
        f"{name} did better than {model} in this backtest."
        for name, scores in test["models"].items()
        if scores["male"] < own["male"]
    ]
    expected = made.table[window.column("expected")]
    blocks: list[Block] = [
        Heading(f"Backtest: {test['papers']:,} papers, citations in {span(*test['years'])}"),
        Table(["Model", "MALE", "Predicted total", "True total", "Off by"], rows),
        Items(errors),
        Heading(f"Forecast by {model}"),
        f"{expected.count():,} papers are expected to receive {expected.sum():,.0f} citations in {window.label()}.",
        Items([*[SIMULATED] * simulated, *remarks, _NO_MERIT]),
    ]
    if made.totals is not None:
        shown = f", the first {_MOST_GROUPS} of {made.totals.height:,}" * (
            made.totals.height > _MOST_GROUPS
        )
        blocks += [
            Heading(f"By {made.totals.columns[0]}{shown}"),
            _table(made.totals.drop("counts").head(_MOST_GROUPS)),
        ]
    return blocks


def details(
    made: Forecast,
    corpus: Corpus,
    window: Window,
    tested: pl.DataFrame | None,
    parts: Sequence[str],
    groups: pl.DataFrame | None,
) -> list[Block]:
    table = made.table.drop_nulls(window.column("expected"))
    final = [
        window.column(name)
        for name in ("likely", "expected", "low", "high")
        if window.column(name) in table.columns
    ]
    top = table.head(_TOP).with_columns(paper=pl.coalesce("title", "id"))
    blocks: list[Block] = [
        Heading("Top papers"),
        _table(top.select("paper", "year", so_far_column(corpus), *final, "percentile_in_year")),
    ]
    blocks += (
        [
            Heading("Trajectories, and the backtest in detail"),
            _trajectories(top.head(_TRAJECTORIES), corpus, window),
        ]
        if top.height
        else []
    )
    if tested is not None:
        blocks.append(
            Figure(
                "The backtest: predicted against true",
                predicted_against_true(tested["likely"], tested["true"]),
            )
        )
    if parts := [name for name in parts if name in table.columns]:
        blocks += _shares(table, parts, corpus, groups, window)
    if effects := [name for name in table.columns if name.startswith("what_if_")]:
        changes = [
            (100 * (pl.col(name).exp() - 1)).round(1).alias(f"{name.removeprefix('what_if_')}, %")
            for name in effects
        ]
        blocks += [
            Heading("What-if effects"),
            "How the forecast of 1 + citations would change if this mark were at its top. It describes the model, "
            "not what would happen to the paper.",
            _table(
                pl.concat(
                    [
                        table.select(
                            pl.lit("Mean of all papers").alias("paper"),
                            *(change.mean().round(1) for change in changes),
                        ),
                        top.select("paper", *changes),
                    ]
                )
            ),
        ]
    return blocks


def _table(frame: pl.DataFrame) -> Table:
    def header(name: str) -> str:
        return re.sub(r"(?<=\d{4})_(?=\d{4})", "-", name).replace("_", " ")

    return Table.of(frame.rename(header))


def _trajectories(top: pl.DataFrame, corpus: Corpus, window: Window) -> Figure:
    """Citations so far, year by year, and then the expected sum."""
    past = range(
        max(corpus.first_counted_year, corpus.last_full_year - _YEARS_BACK),
        corpus.last_full_year + 1,
    )
    rows = (
        top["id"]
        .replace_strict(
            corpus.papers["id"], np.arange(len(corpus)), default=-1, return_dtype=pl.Int64
        )
        .to_numpy()
    )
    sums = np.column_stack([corpus.citation_counts(last=year)[rows] * (rows >= 0) for year in past])
    ahead = (
        sums[:, -1:]
        + top.select(window.column("expected", step) for step in window.steps).to_numpy()
    )
    years = range(past[0], window.first + window.steps[-1])
    chart = Chart(Axis.named("Year", years), Axis.linear("Citations so far", 0, ahead.max()))
    for colour, (name, known, coming) in enumerate(
        zip(top["paper"], sums.tolist(), ahead.tolist(), strict=True)
    ):
        chart.line(list(enumerate(known)), name, colour=colour)
        start = window.first - 1 - past[0]
        chart.line(
            [
                (start, known[-1]),
                *((start + step, total) for step, total in zip(window.steps, coming, strict=True)),
            ],
            colour=colour,
            dashed=True,
        )
    return Figure("The top papers. Dashed lines are expected counts.", chart.svg())


def _shares(
    table: pl.DataFrame,
    parts: list[str],
    corpus: Corpus,
    groups: pl.DataFrame | None,
    window: Window,
) -> list[Block]:
    """As in Figure 4 of the DPPDCC paper, only papers whose parts are all positive have shares."""
    positive = table.filter(pl.all_horizontal(pl.col(parts) > 0)).with_columns(
        pl.col(parts) * 100 / pl.sum_horizontal(parts)
    )
    blocks: list[Block] = [
        Heading(f"Shares of {', '.join(parts)}"),
        "In percent of the predicted ln(1 + citations), "
        f"for the {positive.height:,} of {table.height:,} papers whose parts are all positive. "
        "They describe the model, not why a paper is cited.",
    ]
    if positive.is_empty():
        return blocks

    def means(papers: pl.DataFrame, **key: pl.Expr) -> pl.DataFrame:
        return (
            papers.with_columns(**key)
            .group_by(*key)
            .agg(pl.len().alias("papers"), pl.col(parts).mean().round(1))
            .sort(*key)
        )

    by_year, age = means(positive, year=pl.col("year")), corpus.last_full_year - pl.col("year")
    stage = (
        pl.when(age >= window.steps[-1])
        .then(pl.lit("previous"))
        .when(age > 0)
        .then(pl.lit("fresh"))
        .otherwise(pl.lit("immediate"))
    )
    fifth = 1 + 5 * (pl.col(window.column("likely")).rank("ordinal") - 1) // pl.len()
    groups = corpus.papers.select("id", pl.concat_list("venue")) if groups is None else groups
    largest = means(
        by_group(positive, groups), **{f"by {groups.columns[1]}": pl.col("group")}
    ).sort("papers", descending=True, maintain_order=True)
    return [
        *blocks,
        Figure(
            "By year of publication",
            line_chart(
                Axis.named("Year", by_year["year"].to_list()),
                "Share, %",
                {name: by_year[name].to_list() for name in parts},
            ),
        ),
        _table(means(positive, by_age=stage)),
        _table(means(positive, by_fifth_of_the_forecast=fifth)),
        _table(largest.head(_MOST_GROUPS)),
        _table(
            positive.head(_TOP).select(
                pl.coalesce("title", "id").alias("by paper"), pl.col(parts).round(1)
            )
        ),
    ]
