"""The little that stays in memory of each record, and what it tells about the whole source."""

import polars as pl

from citebench.errors import count_of, first_few

LOOKUP_HAS_ALL = "An import with --lookup has all yearly citations."


def keys_of(papers: pl.DataFrame) -> pl.DataFrame:
    """`id`, `key`, `year`, `updated`, `times_cited` and `content`, for each of the `papers`."""
    title = total = pl.lit(None, pl.String)
    if "title" in papers.columns and not papers.schema["title"].is_nested():
        title = pl.col("title").cast(pl.String).str.strip_chars().str.to_lowercase()
    if "times_cited" in papers.columns:
        total = pl.col("times_cited").cast(pl.String).str.strip_chars()
    return papers.select(
        "id",
        "year",
        "updated",
        key=pl.col("id").hash(0),
        times_cited=total.cast(pl.Float64, strict=False).cast(pl.Int32, strict=False),
        content=pl.struct("year", title=title).hash(0),
    )


def with_counts_as_content(keys: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The `keys` of a batch, whose `content` also stands for the sum of each paper's `counts`."""
    sums = counts.unique(["id", "year"]).group_by(key="id").agg(pl.col("count").sum())
    joined = keys.join(sums, on="key", how="left", maintain_order="left")
    content = pl.struct("content", pl.col("count").fill_null(0)).hash(0)
    return joined.with_columns(content=content).drop("count")


def differing_copies(keys: pl.DataFrame) -> list[str]:
    """A sentence on the papers whose copies differ although none is newer, if there are any."""
    copies = keys.filter(pl.col("key").is_duplicated())
    newest = copies.filter(pl.col("updated") == pl.col("updated").max().over("key"))
    differing = newest.filter(pl.col("content").n_unique().over("key") > 1)
    ids = differing["id"].unique(maintain_order=True)
    if ids.is_empty():
        return []
    return [
        f"The copies of {count_of(len(ids), 'repeated paper')} differ in year, title or counts "
        f"({first_few(ids)}). The last copy is kept, with the references of all and the highest "
        "count of each year."
    ]


def share_of_totals(keys: pl.DataFrame, links: int) -> list[str]:
    """Sentences on how many of the lifetime citations of the `keys` are `links`, if they tell."""
    total = int(keys["times_cited"].cast(pl.Int64).sum())
    if total < max(links, 1) or 2 * keys["times_cited"].null_count() > keys.height:
        return []
    return [
        f"The links cover {links:,} of the {count_of(total, 'citation')} that the source counts "
        f"for these papers ({links / total:.1%}). A forecast is of such links alone.",
        LOOKUP_HAS_ALL,
    ]
