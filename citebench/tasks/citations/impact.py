"""Impact: for every paper up to year Y, its citations in Y+1 through Y+H."""

import polars as pl

from citebench.tasks.citations.base import CitationTask, truth_table
from citebench.tasks.citations.metrics import LOG_R2, MALE, OF_INTERVALS, RMSLE, SPEARMAN
from citebench.tasks.predictions import require


class Impact(CitationTask):
    """One count for each paper."""

    metrics = (MALE, LOG_R2, RMSLE, *OF_INTERVALS, SPEARMAN)

    def serve(self, model_task: str) -> None:
        """If the `model_task` is `sequence`, the model is asked for every step."""
        self.stepwise = model_task == "sequence"

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        """Of an `answer` with steps, the last one."""
        if not self.stepwise:
            return answer
        require(answer, ("step",))
        return answer.filter(pl.col("step") == self.plan.horizon).drop("step")

    def truth(self) -> pl.DataFrame:
        """With `prev` (up to Y-H), `fresh` (after Y-H) and `immed` (of Y, a part of `fresh`)."""
        (targets,) = self.targets
        age = targets.year - pl.col("year")
        return self.convert(truth_table(targets)).with_columns(
            prev=age >= targets.horizon, fresh=age < targets.horizon, immed=age == 0
        )

    @classmethod
    def slices(cls, table: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The papers of the `table` by age."""
        return {name: table.filter(name) for name in ("prev", "fresh", "immed")}
