import math

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.features import paper_features


def test_features_by_hand():
    papers = pl.DataFrame(
        {"id": list("abcd"), "year": [2000, 2001, 2003, 2003], "authors": ["X", "X;Y", "Y", ""]}
    )
    citations = pl.DataFrame({"citing": list("bccd"), "cited": list("aaba")})
    names, values = paper_features(
        citebench.build_corpus(papers, citations, last_full_year=2003), np.array([1, 0, 3])
    )
    b, a, d = (dict(zip(names, row, strict=True)) for row in values)
    assert [
        a[name] for name in ("age", "citations", "citations 0 years back", "citations 2 years back")
    ] == [
        3,
        3,
        2,
        1,
    ]
    assert a["mean age of citers"] == pytest.approx(2 / 3)
    assert b["mean total of references"] == pytest.approx(math.log(4))
    # b's own citation is left out: X's other paper has 3, Y's has none.
    assert b["top total of authors"] == pytest.approx(math.log(4) / 2)
    assert b["mean total of authors"] == pytest.approx(math.log(4) / 4)
    assert np.isnan(
        [d["top total of authors"], d["mean age of citers"], d["mean total of venue"]]
    ).all()
