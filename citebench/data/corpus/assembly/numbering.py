"""Gives each kept paper its row, and looks up the rows of keys."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from citebench.data.corpus.assembly.waiting import WaitingTables
from citebench.data.corpus.build import pack
from citebench.data.corpus.corpus import Ints

_LONGEST_MERGE_CHAIN = 20


@dataclass(frozen=True)
class Numbering:
    """The papers of a corpus, in its order.

    Attributes
    ----------
    papers
        `row`, `key`, `year`, the day on which it was `updated`, and its `position` among all the
        records that came.
    redirects
        The `key` of each merged paper, and the `row` that it leads to. None without merges.
    """

    papers: pl.DataFrame
    redirects: pl.DataFrame | None

    def own(self, table: pl.LazyFrame, column: str) -> pl.LazyFrame:
        """What belongs to a kept paper in a `table`, by the keys in `column`, with its `row`."""
        rows = self.papers.lazy().select("key", "row", kept="updated")
        joined = table.join(rows, left_on=column, right_on="key", build_side="force_right")
        return joined.filter(pl.col("updated").is_null() | (pl.col("updated") == pl.col("kept")))

    def pairs(self, citations: pl.LazyFrame) -> list[Ints]:
        """The `citations` between kept papers, as `link` takes them."""
        targets = self.papers.select("key", "row")
        if self.redirects is not None:
            targets = pl.concat([targets, self.redirects])
        own = self.own(citations, "citing").select("cited", citing="row")
        known = own.join(targets.lazy(), left_on="cited", right_on="key", build_side="force_right")
        parts = known.select("citing", "row").collect_batches(engine="streaming")
        return [pack(part["citing"].to_numpy(), part["row"].to_numpy()) for part in parts]


def number_papers(
    records: pl.DataFrame, waiting: WaitingTables, dropped: Counter[str]
) -> tuple[Numbering, pl.Series]:
    """The numbering of the newest copy of each of the `records`, and the id of each row.

    Papers that the `waiting` tables merge or delete are left out, and counted in `dropped`.
    """
    papers = records.with_row_index("position")

    def narrowed(kept: pl.DataFrame, cause: str) -> pl.DataFrame:
        dropped[cause] += papers.height - kept.height
        return kept

    if papers["key"].n_unique() < papers.height:
        newest = papers.sort("updated", maintain_order=True).unique("key", keep="last")
        papers = narrowed(newest, "repeated")
    merges = _final_merges(waiting.scan("merges")) if "merges" in waiting else None
    if merges is not None:
        merged = merges.join(papers, left_on="into", right_on="key", how="semi")
        unmerged = papers.join(merged, left_on="key", right_on="id", how="anti")
        papers = narrowed(unmerged, "merged into another")
    for deleted in waiting.parts("deleted"):
        papers = narrowed(papers.join(deleted, left_on="key", right_on="id", how="anti"), "deleted")
    papers = papers.sort("year", "id").with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
    redirects = None
    if merges is not None:
        redirects = merges.join(papers, left_on="into", right_on="key").select(key="id", row="row")
    return Numbering(papers.drop("id"), redirects), papers["id"]


def _final_merges(table: pl.LazyFrame) -> pl.DataFrame:
    """`id`, and what it was merged `into` in the end."""
    merges = table.unique("id", keep="last").collect()
    for _ in range(_LONGEST_MERGE_CHAIN):
        onward = merges.with_columns(pl.col("into").replace(merges["id"], merges["into"]))
        if onward.equals(merges):
            break
        merges = onward
    return merges.filter(pl.col("id") != pl.col("into"))
