import polars as pl

from citebench.data.corpus import rows_of


def test_an_unknown_id_has_the_row_minus_one():
    rows = rows_of(pl.Series(["a", "z", None, "b", "a"]), among=pl.Series(["b", "a"]))
    assert rows.tolist() == [1, -1, -1, 0, 1]
