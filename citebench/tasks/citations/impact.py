"""Impact: for every paper up to year Y, its citations in Y+1 through Y+H."""

import math

import polars as pl

from citebench.tasks.citations.base import CitationTask, citations_so_far, truth_table
from citebench.tasks.citations.metrics import LOG_R2, MALE, OF_INTERVALS, RMSLE, SPEARMAN
from citebench.tasks.predictions import require

# The least and the most citations so far.
_BY_CITATIONS = {
    "uncited": (0, 0),
    "cited_1_to_4": (1, 4),
    "cited_5_to_19": (5, 19),
    "cited_20_up": (20, math.inf),
}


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
        """With the citations `so_far`, and three marks of a paper's year.

        They are `prev` (up to Y-H), `fresh` (after Y-H) and `immed` (of Y, a part of `fresh`).
        """
        (targets,) = self.targets
        age = targets.year - pl.col("year")
        return self.convert(truth_table(targets, so_far=citations_so_far(targets))).with_columns(
            prev=age >= targets.horizon, fresh=age < targets.horizon, immed=age == 0
        )

    @classmethod
    def slices(cls, table: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """The papers of the `table` by age, and by their citations so far."""
        slices = {name: table.filter(name) for name in ("prev", "fresh", "immed")}
        if "so_far" in table.columns:  # which the results of release 0.1.0 lack
            for name, (least, most) in _BY_CITATIONS.items():
                slices[name] = table.filter(pl.col("so_far").is_between(least, most))
        return slices
