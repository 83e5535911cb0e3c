from math import log, nan

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.features import paper_features

IDS = "abcd"


@pytest.mark.parametrize(
    ("paper", "feature", "expected"),
    [
        ("a", "age", 3),
        ("a", "citations", 3),
        ("a", "citations 0 years back", 2),
        ("a", "citations 2 years back", 1),
        ("a", "mean age of citers", 2 / 3),
        ("b", "mean total of references", log(4)),
        # b's own citation is left out: X's other paper has 3, and Y's has none.
        ("b", "top total of authors", log(4) / 2),
        ("b", "mean total of authors", log(4) / 4),
        ("d", "top total of authors", nan),
        ("d", "mean age of citers", nan),
        ("d", "mean total of venue", nan),
    ],
)
def test_features_by_hand(paper, feature, expected):
    papers = pl.DataFrame(
        {"id": list(IDS), "year": [2000, 2001, 2003, 2003], "authors": ["X", "X;Y", "Y", ""]}
    )
    citations = pl.DataFrame({"citing": list("bccd"), "cited": list("aaba")})
    corpus = citebench.build_corpus(papers, citations, last_full_year=2003)
    asked = "bad"
    names, values = paper_features(corpus, np.array([IDS.index(name) for name in asked]))
    assert values[asked.index(paper), names.index(feature)] == pytest.approx(expected, nan_ok=True)
