"""Impact: for every paper up to year Y, its citations in Y+1 through Y+H."""

import polars as pl

from citebench import metrics
from citebench.tasks.forecast import ForecastTask, count_errors, truth_table, within_cohorts
from citebench.tasks.predictions import require
from citebench.tasks.task import Metrics


class Impact(ForecastTask):
    """Slices: `prev` (up to Y-H), `fresh` (after Y-H) and `immed` (of Y itself, a part of `fresh`)."""

    version = 1

    def serve(self, model_task: str) -> None:
        self.stepwise = model_task == "sequence"

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        if not self.stepwise:
            return answer
        require(answer, ("step",))
        return answer.filter(pl.col("step") == self.plan.horizon).drop("step")

    def truth(self) -> pl.DataFrame:
        (targets,) = self.targets
        age = targets.year - pl.col("year")
        return self.convert(truth_table(targets)).with_columns(
            prev=age >= targets.horizon, fresh=age < targets.horizon, immed=age == 0
        )

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        slices = {"total": table} | {name: table.filter(name) for name in ("prev", "fresh", "immed")}
        return {
            name: count_errors(part) | {"spearman": within_cohorts(metrics.spearman, part)}
            for name, part in slices.items()
        }
