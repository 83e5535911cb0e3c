"""Cold start: for each year's new papers, their citations in the next H years."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError, count_of
from citebench.tasks.base import Metrics, Options
from citebench.tasks.citations.base import CitationTask, truth_table
from citebench.tasks.citations.metrics import (
    MALE,
    NDCG_AT_10,
    NDCG_AT_20,
    OF_INTERVALS,
    RMSLE,
    SPEARMAN,
)
from citebench.tasks.citations.plan import Plan
from citebench.tasks.citations.targets import CohortPicker
from citebench.tasks.citations.years import FEWEST_TRAINING_PAPERS, choose_years

_GROUPS = ("high_tier", "other_tier", "newcomer", "established")
_SHARE_BELOW_HIGH_TIER = 0.75
# Means are rounded, so that the order of a sum cannot decide a tie.
_TIE_DECIMALS = 9


class ColdStart(CitationTask):
    """A model is fitted once, at the first test year, and sees each cohort in its own cut."""

    picker_type = CohortPicker
    metrics = (MALE, RMSLE, *OF_INTERVALS, NDCG_AT_10, NDCG_AT_20, SPEARMAN)
    predict_options = (*CitationTask.predict_options, "papers")
    baseline = "mean"
    targets_are_new = True

    @classmethod
    def make_plan(cls, dataset: Dataset[Corpus], options: Options) -> Plan:
        """The last cohorts of the `dataset` up to the test year of the `options`."""
        year, horizon = choose_years(dataset, options)
        years, counted_from = dataset.corpus.years, dataset.corpus.first_counted_year
        if options.protocol == "strict":
            cohorts = range(year - dataset.cohorts + 1, year + 1)
            plan = cls.strict_plan(dataset.corpus, horizon, cohorts)
        else:
            plan = Plan(horizon, train=year - 2, valid=[year - 1], test=[year])
        count = int(((years >= counted_from) & (years <= plan.train)).sum())
        if count < FEWEST_TRAINING_PAPERS:
            raise CitebenchError(
                f"{dataset.name!r} is too short to train on: the cohorts from {counted_from} up to "
                f"{plan.train} hold {count_of(count, 'paper')}, and at least "
                f"{FEWEST_TRAINING_PAPERS} are needed."
            )
        return plan

    @classmethod
    def strict_plan(cls, corpus: Corpus, horizon: int, test: Sequence[int]) -> Plan:
        """Use each cohort of the `corpus` whose `horizon` has ended by the first `test` year."""
        train = test[0] - horizon
        oldest = min(train, corpus.first_counted_year)
        return Plan(horizon, train, range(train, oldest - 1, -1), test)

    def truth(self) -> pl.DataFrame:
        """With `high_tier` and `newcomer`."""
        tables = []
        for cohort in self.targets:
            groups = _groups(cohort.corpus)[cohort.rows]
            tables.append(truth_table(cohort).with_columns(groups))
        return pl.concat(tables)

    @classmethod
    def slices(cls, table: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The papers of the `table` by venue, by authors, and by their true citations."""
        much_cited = pl.col("truth") > pl.col("truth").median().over("year")
        conditions = {
            "high_tier": pl.col("high_tier"),
            "other_tier": ~pl.col("high_tier"),
            "newcomer": pl.col("newcomer"),
            "established": ~pl.col("newcomer"),
            "low_cited": ~much_cited,
            "high_cited": much_cited,
        }
        return {name: table.filter(condition) for name, condition in conditions.items()}

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        """The scores of a `table`, with those of the worst group once more."""
        scores = super().score(table)
        # No model can know the slices that depend on the truth, so they are no groups.
        groups = {name: scores[name] for name in _GROUPS}
        worst = max(groups.values(), key=lambda group: group[MALE.name] or 0)
        return {"total": scores["total"], **groups, "worst_group": worst} | scores


def _groups(cut: Corpus) -> pl.DataFrame:
    """For each paper: is its venue in the top quarter, and are all its authors new?"""
    papers = cut.papers.select("year", "venue", "authors", logs=np.log1p(cut.citation_counts()))
    past = papers.filter(pl.col("year") < cut.last_full_year)
    mean = pl.col("logs").mean().round(_TIE_DECIMALS)
    venues = past.drop_nulls("venue").group_by("venue").agg(mean)
    top = venues.filter(pl.col("logs").rank() > _SHARE_BELOW_HIGH_TIER * pl.len())["venue"]
    seen = past["authors"].explode().drop_nulls().unique()
    return papers.select(
        high_tier=pl.col("venue").is_in(top.implode()).fill_null(False),
        newcomer=~pl.col("authors").list.eval(pl.element().is_in(seen.implode())).list.any(),
    )
