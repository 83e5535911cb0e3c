"""The predictor of a task that clusters papers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from citebench.forecasting.default import DefaultPredictor, TargetFacts
from citebench.forecasting.forecast import Forecast

_COLUMNS = ["id", "cluster", "fluctuation", "changes", "length", "g1", "g2", "g3"]


@dataclass(frozen=True)
class ClusterFacts(TargetFacts):
    """The same for clusters, which nobody would take for a forecast."""


class ClusterPredictor(DefaultPredictor):
    """Gives the task's table of papers with their clusters."""

    noun = "table of clusters"

    @classmethod
    def is_own_table(cls, columns: Sequence[str]) -> bool:
        """Whether these `columns` are those of the papers with their clusters."""
        return list(columns) == _COLUMNS

    def predict(self) -> Forecast:
        """The one table among the task's exhibits."""
        made = super().predict()
        facts = ClusterFacts(**vars(made.facts))
        (papers,) = (each for each in facts.exhibits.values() if isinstance(each, pl.DataFrame))
        return replace(made, table=papers, facts=facts)
