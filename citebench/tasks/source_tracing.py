"""Source tracing: which of a paper's references did it grow from?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from citebench import metrics
from citebench.datasets import Data, open_dataset
from citebench.errors import CitebenchError
from citebench.tasks.predictions import require
from citebench.tasks.release import Release
from citebench.tasks.task import Metrics, Options, Task
from citebench.tasks.tracing_examples import TracingQuery, TracingTraining


class SourceTracing(Task):
    """Models score every reference. Those past the official number of slots are left out."""

    version = 1
    key = ("id", "slot")
    ranked_by = "map"

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        self.refuse_options("protocol", "test_year", "horizon", "max_targets", "last_full_year")
        self.adopt(dataset := open_dataset(data, holds="documents"))
        self.release = release = Release(dataset)
        self._targets = release.documents.subset(release.part(options.split))
        self.years, self.remarks = {}, []
        self.data_facts = {"papers": len(release.documents)} | {
            f"{part}_papers": len(release.part(part)) for part in ("train", "valid", "test")
        }

    def training(self) -> TracingTraining:
        release, split = self.release, self.options.split
        examples = {part: [] if part == split else release.examples(release.part(part)) for part in ("train", "valid")}
        return TracingTraining(examples.__getitem__)

    def queries(self) -> Iterator[TracingQuery]:
        return self.release.queries(self._targets.papers["id"])

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        unscored = self._targets.references.filter(official=False)
        require(answer, self.key)
        slot = pl.col("slot").cast(pl.Float64, strict=False)
        return answer.join(unscored, left_on=["id", slot], right_on=["id", slot], how="anti", maintain_order="left")

    def truth(self) -> pl.DataFrame:
        labelled = self._targets.references.select(*self.key, truth=self.release.labels(self._targets))
        if not labelled["truth"].any():
            raise CitebenchError(
                f"No source of the {self.options.split} split of {self.data_name!r} is in a bibliography."
            )
        return labelled.filter(self._targets.references["official"])

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        columns = table["truth"], table["prediction"], table["id"].rank("dense")
        rankings: dict[str, Any] = {"map": metrics.average_precision, "ndcg_at_10": partial(metrics.ndcg, k=10)}
        sizes = {"n": table.height, "papers": table["id"].n_unique(), "positives": int(table["truth"].sum())}
        return {
            "total": sizes | {name: metrics.mean_over_groups(metric, *columns) for name, metric in rankings.items()}
        }
