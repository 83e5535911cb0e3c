"""The figure and the table of a clustering."""

import polars as pl

from citebench.tasks.exhibits import Exhibit, GroupedLines

# The share of praise in a citing paper that praises as often as it blames.
_TORN = 0.5
_DECIMALS = 3


def cluster_exhibits(table: pl.DataFrame) -> dict[str, Exhibit]:
    """The sequences of a `table` by cluster, and its papers by how much they fluctuate."""
    share = pl.element()
    praises = share.filter(share != _TORN) > _TORN
    steps = pl.col("sequence").list.eval(share.diff().abs())
    turns = pl.col("sequence").list.eval(praises.cast(pl.Int8).diff().abs())
    papers = table.select(
        "id",
        cluster=pl.col("prediction").rank("dense"),
        fluctuation=steps.list.mean().round(_DECIMALS),
        changes=turns.list.sum(),
        length="length",
        g1="g1",
        g2="g2",
        g3=pl.col("g3").round(_DECIMALS),
        sequence="sequence",
    ).sort("fluctuation", "id", descending=[True, False])
    lines = {
        f"Cluster {number}": dict(papers.filter(cluster=number).select("id", "sequence").rows())
        for number in papers["cluster"].unique().sort()
    }
    figure = GroupedLines(lines, across="citing papers, oldest first", up="their share of praise")
    return {"Sequences by cluster": figure, "Papers by fluctuation": papers.drop("sequence")}
