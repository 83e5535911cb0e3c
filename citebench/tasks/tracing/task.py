"""Source tracing: which of a paper's references did it grow from?"""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl
from numpy.typing import ArrayLike

from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError
from citebench.metrics import Metric, average_precision, ndcg
from citebench.tasks.base import Metrics, Options, Task
from citebench.tasks.predictions import require
from citebench.tasks.tracing.examples import TracingQuery, TracingTraining
from citebench.tasks.tracing.labelled import LabelledDocuments


def _per_paper(
    ranking: Callable[[ArrayLike, ArrayLike], float | None], table: pl.DataFrame
) -> pl.DataFrame:
    """A ranking metric of each paper's references, for the papers that have a source."""
    papers = table.group_by("id", maintain_order=True).agg("truth", "prediction")
    values = [ranking(truth, prediction) for _, truth, prediction in papers.iter_rows()]
    return papers.select("id", value=pl.Series(values, dtype=pl.Float64)).drop_nulls()


MAP = Metric(
    "map", "MAP", lower_is_better=False, per_paper=partial(_per_paper, average_precision), perfect=1
)
# Only an analytic entry can be a source under the official labels. Among those alone, a model
# gains nothing by knowing that.
ANALYTIC_MAP = Metric(
    "map_analytic",
    "MAP, analytic",
    lower_is_better=False,
    per_paper=lambda table: _per_paper(average_precision, table.filter("analytic")),
    # The results of release 0.1.0 lack the column.
    applies=lambda table: "analytic" in table.columns,
    perfect=1,
)
NDCG_AT_10 = Metric(
    "ndcg_at_10",
    "NDCG@10",
    lower_is_better=False,
    per_paper=partial(_per_paper, partial(ndcg, k=10)),
    perfect=1,
)


class SourceTracing(Task):
    """Models score every reference. Those past the official number of slots are left out.

    The `data` is a labelled release. Of the `options`, only the split has a use.
    """

    key = ("id", "slot")
    metrics = (MAP, ANALYTIC_MAP, NDCG_AT_10)
    ranked_by = MAP.name
    baseline = "constant"
    default_model = "citetrace"
    predictor = "citebench.forecasting.sources:SourcePredictor"
    predict_options = ("split", "train")

    def __init__(self, data: Data, options: Options) -> None:
        super().__init__(data, options)
        self.refuse_options("protocol", "test_year", "horizon", "max_targets", "last_full_year")
        self.adopt(dataset := open_dataset(data, holds="documents"))
        self.labelled = labelled = LabelledDocuments(dataset)
        self._targets = labelled.documents.subset(labelled.part(options.split))
        self.data_facts = {"papers": len(labelled.documents)} | {
            f"{part}_papers": len(labelled.part(part)) for part in ("train", "valid", "test")
        }

    def training(self) -> TracingTraining:
        """The labelled papers before the scored ones."""
        # Made at once, so that what a model gets has no way back to the other labels.
        examples = {
            part: self.labelled.training_examples(part, self.options.split)
            for part in ("train", "valid")
        }
        return TracingTraining(examples.__getitem__)

    def queries(self) -> Iterator[TracingQuery]:
        """The scored papers, a year at a time."""
        return self.labelled.queries(self._targets.papers["id"])

    def convert(self, answer: pl.DataFrame) -> pl.DataFrame:
        """An `answer` without the references past the official slots."""
        unscored = self._targets.references.filter(official=False)
        require(answer, self.key)
        slot = pl.col("slot").cast(pl.Float64, strict=False)
        return answer.join(
            unscored, left_on=["id", slot], right_on=["id", slot], how="anti", maintain_order="left"
        )

    def shortened(self, answers: pl.DataFrame, digits: int) -> pl.DataFrame:
        """The `answers` with so many significant `digits`, but for scores that would then tie."""
        require(answers, ("prediction",))
        short = super().shortened(answers, digits)
        scores = short.select("id", rounded="prediction", exact=answers["prediction"])
        makes_a_tie = pl.col("exact").n_unique().over("id", "rounded") > 1
        return short.with_columns(
            scores.select(prediction=pl.when(makes_a_tie).then("exact").otherwise("rounded"))
        )

    def truth(self) -> pl.DataFrame:
        """Whether each official slot holds a source, and whether its entry is `analytic`."""
        references, labels = self._targets.references, self.labelled.labels(self._targets)
        if not labels.any():
            raise CitebenchError(
                f"No source of the {self.options.split} split of {self.data_name!r} "
                "is in a bibliography."
            )
        truth = references.select(*self.key, "analytic", truth=labels)
        return truth.filter(references["official"])

    @classmethod
    def score(cls, table: pl.DataFrame) -> Metrics:
        """The metrics of a `table`, with how many papers and sources it has."""
        sizes = {"papers": table["id"].n_unique(), "positives": int(table["truth"].sum())}
        return {"total": {"n": table.height, **sizes, **super().score(table)["total"]}}
