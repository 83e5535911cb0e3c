"""The sources of a user's own papers, or the scores of a submission to the KDD Cup."""

from functools import cache
from pathlib import Path

import polars as pl

from citebench.data.corpus import Documents
from citebench.data.datasets import Data, open_dataset
from citebench.errors import CitebenchError, first_few, unknown_name
from citebench.forecasting.outcome import Forecast
from citebench.forecasting.saved import SavedForecaster
from citebench.reports.pages.html import SIMULATED, Heading
from citebench.reports.pages.tables import Table
from citebench.runs.configured import ConfiguredModel
from citebench.tasks import TracingExamples, TracingTraining
from citebench.tasks.predictions import join_truth
from citebench.tasks.tracing.labelled import LabelledDocuments, queries_by_year, years_of

_SPLITS = ("valid", "test", "kdd-valid", "kdd-test")
_KEY = ("id", "slot")
_SHOWN, _PAPERS_SHOWN = 5, 3


def trace(
    choice: ConfiguredModel,
    shelf: SavedForecaster,
    data: Data,
    split: str | None,
    train: Data | None,
) -> Forecast:
    """With a `split`, the data is a release, whose other papers are learned from. Otherwise those of `train` are."""
    dataset = open_dataset(data, holds="documents")
    documents: Documents = dataset.corpus
    if split not in {None, *_SPLITS}:
        raise unknown_name("split", str(split), _SPLITS)
    if split is None and documents.answers is not None:
        if "kdd-valid" in documents.answers["part"]:
            raise CitebenchError(
                f"{dataset.name!r} is a labelled release. Choose its papers with --split: {', '.join(_SPLITS)}."
            )
        split = "test"

    if split and train is not None:
        raise CitebenchError("--train has no use with --split: a release is learned from itself.")
    if shelf.models and split in {"valid", "test"} and shelf.facts["split"] != split:
        raise CitebenchError(
            f"The saved model may have learned from the {split} split. Save one with --split {split}."
        )
    # A model may read the library again when it predicts, so a saved one keeps its own.
    source: Data = (shelf.facts.get("train") or "pst") if train is None else train
    if not shelf.models:
        named = data if split else source
        place = (
            str(Path(named).resolve())
            if isinstance(named, str | Path) and Path(named).exists()
            else named
        )
        shelf.facts |= {"split": split, "train": place if isinstance(place, str) else None}

    @cache  # so that a model that learns nothing downloads nothing
    def release() -> LabelledDocuments:
        return (
            LabelledDocuments(dataset)
            if split
            else LabelledDocuments(open_dataset(source, holds="documents"), official=False)
        )

    def examples(part: str) -> list[TracingExamples]:
        if split in {"valid", "test"}:
            return [] if part == split else release().examples(release().part(part))
        newest = release().part("test")
        return release().examples(newest if part == "valid" else release().labelled[: -len(newest)])

    def library(year: int) -> Documents:
        known = release().library(year)
        if split:
            return known
        own = years_of(documents).filter(pl.col("year") <= year)["id"]
        return Documents.join(
            [
                known.subset(known.papers["id"].filter(~known.papers["id"].is_in(own.implode()))),
                documents.subset(own),
            ]
        )

    asked = documents.subset(release().part(split) if split else documents.papers["id"])
    if not len(asked):
        raise CitebenchError(f"{dataset.name!r} has no paper in the split {split}.")
    identity = [documents.fingerprint(), split, str(source)]
    fitted = shelf.get(
        "source-tracing", lambda: shelf.fit(choice, TracingTraining(examples), identity)
    )
    with fitted.choice.checking():
        answers = [
            fitted.choice.predict(fitted.model, query)
            for query in queries_by_year(documents, asked.papers["id"], library)
        ]
        keys = asked.references.select(_KEY)
        scores = (
            join_truth(pl.concat(answers, how="vertical_relaxed"), keys, _KEY)["prediction"]
            if answers
            else pl.Series(dtype=pl.Float64)
        )
    references = asked.references.with_columns(score=scores)
    made = Forecast(
        f"Sources of {dataset.name}, by {choice.name}",
        _ranking(asked, references.filter("official") if split else references),
    )
    made.document = _submission(asked, references) if split else _by_paper(asked, made.table)
    _explain(made, asked, short=bool(split))
    return made


def _ranking(documents: Documents, references: pl.DataFrame) -> pl.DataFrame:
    sentences = (
        documents.mentions_in_text()
        .group_by(_KEY)
        .agg(mentions=pl.len(), sentences=pl.col("text").unique(maintain_order=True))
    )
    table = references.join(sentences, on=_KEY, how="left").sort(
        "id", "score", "slot", descending=[False, True, False]
    )
    rank = pl.col("score").rank("min", descending=True).over("id")
    return table.select(
        "id",
        rank.alias("rank"),
        "slot",
        "score",
        "title",
        "year",
        "authors",
        pl.col("mentions").fill_null(0),
        pl.col("sentences").fill_null([]),
    )


def _submission(documents: Documents, references: pl.DataFrame) -> dict[str, list[float]]:
    """A score from 0 to 1 for each official slot. Other scores are scaled, which keeps their order."""
    score = pl.col("score")
    scaled = ((score - score.min()) / (score.max() - score.min())).over("id").fill_nan(0)
    lists = (
        references.filter("official")
        .with_columns(pl.when(score.is_between(0, 1).all()).then(score).otherwise(scaled))
        .group_by("id")
        .agg(score)
    )
    return {paper: [] for paper in documents.papers["id"]} | dict(lists.iter_rows())


def _by_paper(documents: Documents, table: pl.DataFrame) -> dict[str, list[dict[str, object]]]:
    return {paper: [] for paper in documents.papers["id"]} | table.rows_by_key("id", named=True)


def _explain(made: Forecast, documents: Documents, *, short: bool) -> None:
    empty = documents.papers["id"].filter(
        ~documents.papers["id"].is_in(documents.references["id"].implode())
    )
    made.summary = [
        f"Ranked {made.table.height:,} references of {len(documents):,} papers.",
        *[SIMULATED] * documents.simulated,
    ]
    if len(empty):
        made.summary.append(
            f"Without references, and so with an empty ranking: {first_few(empty)}."
        )
    titles = dict(
        documents.papers.select("id", pl.coalesce("title", "id").alias("name")).iter_rows()
    )
    for number, ((paper,), rows) in enumerate(made.table.group_by("id", maintain_order=True)):
        top = rows.head(_SHOWN).select(
            "rank", "score", "title", "mentions", first_cited_in=pl.col("sentences").list.first()
        )
        (made.details if short or number >= _PAPERS_SHOWN else made.summary).extend(
            [Heading(titles[paper]), Table.of(top)]
        )
