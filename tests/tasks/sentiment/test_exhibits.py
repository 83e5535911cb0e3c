import polars as pl

from citebench.tasks.sentiment.exhibits import cluster_exhibits

TABLE = pl.DataFrame(
    {
        "id": ["calm", "wild"],
        "prediction": [7.0, 3.0],
        "sequence": [[1.0, 0.5, 1.0], [0.0, 1.0, 0.0]],
    }
).with_columns(length=3, g1=0, g2=0, g3=0.5)


def test_papers_are_listed_by_fluctuation():
    papers = cluster_exhibits(TABLE)["Papers by fluctuation"]
    assert papers["id"].to_list() == ["wild", "calm"]
    assert papers["fluctuation"].to_list() == [1, 0.5]


def test_a_torn_citer_is_no_change():
    assert cluster_exhibits(TABLE)["Papers by fluctuation"]["changes"].to_list() == [2, 0]


def test_clusters_are_numbered_from_one():
    figure = cluster_exhibits(TABLE)["Sequences by cluster"]
    assert figure.groups == {"Cluster 1": {"wild": [0, 1, 0]}, "Cluster 2": {"calm": [1, 0.5, 1]}}
