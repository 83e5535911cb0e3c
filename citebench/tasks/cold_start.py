"""Cold start: for each year's new papers, their citations in the next H years."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from citebench import metrics
from citebench.corpus import Corpus
from citebench.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.tasks.forecast import ForecastTask, Plan, count_errors, truth_table, within_cohorts
from citebench.tasks.observer import CohortObserver
from citebench.tasks.task import Metrics, Options
from citebench.tasks.years import FEWEST_TRAINING_PAPERS, choose_years

_RANKINGS = {
    "ndcg_at_10": partial(metrics.ndcg, k=10),
    "ndcg_at_20": partial(metrics.ndcg, k=20),
    "spearman": metrics.spearman,
}


class ColdStart(ForecastTask):
    """A model is fitted once, at the first test year, and then sees each cohort in its own year's cut."""

    version = 1
    observer_type = CohortObserver

    @classmethod
    def make_plan(cls, dataset: Dataset[Corpus], options: Options) -> Plan:
        year, horizon = choose_years(dataset, options)
        years, counted_from = dataset.corpus.years, dataset.corpus.first_counted_year
        if options.protocol == "strict":
            first = year - dataset.cohorts + 1
            plan = cls.strict_plan(dataset.corpus, horizon, range(first, year + 1))
        else:
            plan = Plan(horizon, year - 2, [year - 1], [year])
        if (count := ((years >= counted_from) & (years <= plan.train)).sum()) < FEWEST_TRAINING_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} is too short to train on: the cohorts from {counted_from} up to {plan.train} hold "
                f"{count} papers, "
                f"and at least {FEWEST_TRAINING_PAPERS} are needed."
            )
        return plan

    @classmethod
    def strict_plan(cls, corpus: Corpus, horizon: int, test: Sequence[int]) -> Plan:
        train = test[0] - horizon
        return Plan(horizon, train, range(train, min(train, corpus.first_counted_year) - 1, -1), test)

    def truth(self) -> pl.DataFrame:
        return pl.concat(
            truth_table(cohort, **{name: flags[cohort.rows] for name, flags in _groups(cohort.corpus).items()})
            for cohort in self.targets
        )

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        tier, newcomer = pl.col("high_tier"), pl.col("newcomer")
        conditions = {"high_tier": tier, "other_tier": ~tier, "newcomer": newcomer, "established": ~newcomer}
        groups = {name: _scores(table.filter(condition)) for name, condition in conditions.items()}
        worst = max(groups.values(), key=lambda scores: scores["male"] or 0)
        # These two depend on the truth, so no model can know them, and they are no groups.
        much_cited = pl.col("truth") > pl.col("truth").median().over("year")
        by_truth = {"low_cited": _scores(table.filter(~much_cited)), "high_cited": _scores(table.filter(much_cited))}
        return {"total": _scores(table), **groups, "worst_group": worst, **by_truth}


def _scores(table: pl.DataFrame) -> dict[str, Any]:
    errors = {name: value for name, value in count_errors(table).items() if name != "log_r2"}
    return errors | {name: within_cohorts(metric, table) for name, metric in _RANKINGS.items()}


def _groups(cut: Corpus) -> dict[str, Any]:
    """For each paper: is its venue in the top quarter, and are all its authors new? Both by the earlier papers."""
    papers = cut.papers.select("year", "venue", "authors", logs=np.log1p(cut.citation_counts()))
    past = papers.filter(pl.col("year") < cut.last_full_year)
    # Rounded, so that the order of a sum cannot decide a tie.
    venues = past.drop_nulls("venue").group_by("venue").agg(pl.col("logs").mean().round(9))
    top = venues.filter(pl.col("logs").rank() > 0.75 * pl.len())["venue"]
    seen = past["authors"].explode().drop_nulls().unique()
    flags = papers.select(
        high_tier=pl.col("venue").is_in(top.implode()).fill_null(False),
        newcomer=~pl.col("authors").list.eval(pl.element().is_in(seen.implode())).list.any(),
    )
    return {column.name: column.to_numpy() for column in flags}
