"""What papers report on their own data, from `reported.toml` beside the results."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from citebench._support.toml import read_toml
from citebench.metrics.metric import place_among, signed_loss
from citebench.metrics.ranking import spearman
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import listed
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.overall_views import score_of
from citebench.reports.boards.rows import group, plain_runs
from citebench.reports.boards.tables import Headed, table_of
from citebench.reports.pages.blocks import Block
from citebench.reports.pages.tables import Column, Table

FILE = "reported.toml"
TITLE = "As reported by the papers"
# Two models are either in the same order or not, which is no correlation to speak of.
_FEWEST_MODELS = 3


class _Score(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str
    model: str
    data: str
    metric: str
    value: float
    source: str


# In the order of the fields. A phone has no room for all.
_SCORE_COLUMNS: list[str | Column] = [
    "Task",
    "Model",
    Column("Data", group="Data and source", wide_screens=True),
    "Metric",
    "Value",
    Column("Source", group="Data and source", wide_screens=True),
]


class _Order(BaseModel):
    """One paper's comparison: the `scores` of each model on its `data`, by the task's metric."""

    model_config = ConfigDict(extra="forbid")

    task: str
    source: str
    data: str
    scores: dict[str, Annotated[list[FiniteFloat], Field(min_length=1)]]
    note: str = ""


class _Reported(BaseModel):
    model_config = ConfigDict(extra="forbid")

    figures: list[_Score] = []
    orders: list[_Order] = []


def reported_blocks(root: Path, rankings: Sequence[Ranking]) -> list[Block]:
    """The file in the folder `root`, with its orders beside our `rankings`; nothing without it."""
    if not (root / FILE).is_file():
        return []
    reported = read_toml(root / FILE, _Reported)
    blocks: list[Block] = [
        "These were measured by others, on other data and under other protocols. "
        "They cannot be compared with the boards' scores, and are not ranked with them."
    ]
    if reported.figures:
        rows = [[str(value) for value in dict(score).values()] for score in reported.figures]
        blocks.append(Table(_SCORE_COLUMNS, rows))
    for order in reported.orders:
        for ranking in rankings:
            if ranking.task == order.task:
                blocks += _side_by_side(order, ranking)
    return blocks


def _side_by_side(order: _Order, ranking: Ranking) -> list[Block]:
    """The models that both have, in the paper's order, with the correlation of their places."""
    metric, entries = ranking.metric, _entry_of_each_model(ranking)
    means = {model: fmean(scores) for model, scores in order.scores.items()}
    losses = {model: signed_loss(mean, metric.lower_is_better) for model, mean in means.items()}
    models = sorted(losses.keys() & entries.keys(), key=lambda model: (losses[model], model))
    if len(models) < _FEWEST_MODELS:
        return []
    their_losses = [losses[model] for model in models]
    our_ranks = [ranking.rank(entries[model], metric) or 0 for model in models]
    theirs = [place_among(loss, their_losses) for loss in their_losses]
    ours = [place_among(rank, our_ranks) for rank in our_ranks]
    their_score = Column(f"Its mean {metric.label}", group="The paper's scores", wide_screens=True)
    rows: list[Headed] = [
        [
            ("Model", entries[model].marked_name),
            ("Place in the paper", str(their_place)),
            (their_score, f"{means[model]:.4f}"),
            ("Place here", str(our_place)),
            score_of(ranking, entries[model], metric),
        ]
        for model, their_place, our_place in zip(models, theirs, ours, strict=True)
    ]
    sentences = [f"The order of {order.source}, on {order.data}, beside ours for {ranking.title}."]
    if (correlation := spearman(theirs, ours)) is not None:
        sentences.append(
            f"Spearman's rank correlation over these {len(models)} models is {correlation:.2f}."
        )
    if missing := [model for model in order.scores if model not in entries]:
        sentences.append(f"Not ranked here, and so left out: {listed(missing)}.")
    return [" ".join([*sentences, order.note]).strip(), table_of(rows)]


def _entry_of_each_model(ranking: Ranking) -> dict[str, Entry]:
    """A model stands by its plain row, since its best one would be chosen on the test."""
    entries = {}
    for model, own in group(ranking.ranked, lambda entry: entry.first.model).items():
        if plain := plain_runs(entry.first for entry in own):
            entries[model] = next(entry for entry in own if entry.first is plain[0])
    return entries
