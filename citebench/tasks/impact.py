"""Impact: for every paper up to year Y, its citations in Y+1 through Y+H."""

import polars as pl

from citebench import metrics
from citebench.tasks.forecast import ForecastTask, count_errors
from citebench.tasks.task import Metrics


class Impact(ForecastTask):
    """Slices: `prev` (up to Y-H), `fresh` (after Y-H) and `immed` (of Y itself, a part of `fresh`)."""

    version = 1

    def truth(self) -> pl.DataFrame:
        query = self._query
        table = query.corpus.papers.select("id", "year")[query.rows]
        return table.with_columns(
            truth=self._observer.labels(query),
            prev=pl.col("year") <= query.year - self.horizon,
            fresh=pl.col("year") > query.year - self.horizon,
            immed=pl.col("year") == query.year,
        )

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        slices = {"total": table} | {name: table.filter(name) for name in ("prev", "fresh", "immed")}
        return {name: count_errors(part) | {"spearman": _cohort_spearman(part)} for name, part in slices.items()}


def _cohort_spearman(table: pl.DataFrame) -> float | None:
    columns = table["truth"], table["prediction"].clip(0), table["year"]
    return metrics.mean_over_groups(metrics.spearman, *(column.to_numpy() for column in columns))
