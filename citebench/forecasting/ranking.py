"""Scored references as a ranking, and as a submission to the KDD Cup."""

import polars as pl

from citebench.data.corpus import Documents

COLUMNS = ["id", "rank", "slot", "score", "title", "year", "authors", "mentions", "sentences"]


def ranking(documents: Documents, references: pl.DataFrame) -> pl.DataFrame:
    """The `references` by `score` within each paper, with the sentences of their `documents`."""
    mentions = documents.mentions_in_text().group_by("id", "slot")
    texts = mentions.agg(mentions=pl.len(), sentences=pl.col("text").unique(maintain_order=True))
    table = references.join(texts, on=["id", "slot"], how="left").with_columns(
        pl.col("mentions").fill_null(0),
        pl.col("sentences").fill_null([]),
        rank=pl.col("score").rank("min", descending=True).over("id"),
    )
    return table.sort("id", "rank", "slot").select(COLUMNS)


def by_paper(documents: Documents, table: pl.DataFrame) -> dict[str, list[dict[str, object]]]:
    """The rows of a ranking's `table` for each paper of the `documents`."""
    return {paper: [] for paper in documents.papers["id"]} | table.rows_by_key("id", named=True)


def submission(documents: Documents, references: pl.DataFrame) -> dict[str, list[float]]:
    """For each paper of the `documents`, the `score` of each of its `references`, from 0 to 1.

    If any lies outside that range, all are scaled within their paper, which keeps their order.
    """
    score = pl.col("score")
    scaled = ((score - score.min()) / (score.max() - score.min())).over("id").fill_nan(0)
    bounded = pl.when(score.is_between(0, 1).all()).then(score).otherwise(scaled)
    lists = references.with_columns(bounded).group_by("id").agg(score)
    return {paper: [] for paper in documents.papers["id"]} | dict(lists.iter_rows())
