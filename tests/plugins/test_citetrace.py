from dataclasses import replace
from math import exp, log

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq
from scipy.special import expit

import citebench
from citebench.data.datasets import demos
from citebench.kit.references import mentions_in_context
from citebench_citetrace.likeness import TermCounter, likeness
from citebench_citetrace.mentions import attention, contexts, place
from citebench_citetrace.names import names
from citebench_citetrace.ranking import fit_ranking, log_softmax
from tests.documents import one_paper


@pytest.mark.parametrize(
    ("group", "feature", "expected"),
    [
        (attention, "single", [1, 0, 0]),
        (attention, "in_run", [1.5, 0.5, 0]),
        (attention, "named", [1, 0, 0]),
        (attention, "taken", [1, 0, 0]),
        (attention, "passage", [3 / 2 + 3, 3 / 2, 0]),
        (names, "name_in_body", [2, 0, 0]),
        (names, "name_in_abstract", [1, 0, 0]),
        (place, "near_claim", [1.5 * exp(-1 / 3), 0.5 * exp(-1 / 3), 0]),
        (place, "opens_method", [1, 0, 0]),
        (place, "introduction_and_method", [1, 0, 0]),
    ],
)
def test_features_by_hand(group, feature, expected):
    documents = one_paper()
    table = group(documents, mentions_in_context(documents)).cast(pl.Float64).fill_null(0)
    assert table[feature].to_list() == pytest.approx(expected)


def test_a_context_has_the_words_around_the_mention_and_its_role():
    documents = one_paper()
    words = contexts(documents, mentions_in_context(documents))[1].split()
    assert words == ["Nets", "grow", "[],", "THISREF", ".", "introduction"]


def test_likeness_is_the_cosine_of_the_stems_that_the_library_knows():
    documents = one_paper()
    table = likeness(documents, mentions_in_context(documents), TermCounter().rarity(documents))
    # The paper's title has two known stems, both among the four of the first reference.
    assert table["title_like_title"].to_list() == pytest.approx([2 / (2 * 4) ** 0.5, 0, 0])


def test_rarity_is_that_of_the_library_in_hand_whatever_came_before():
    documents, counter = one_paper(), TermCounter()

    def library(*titles):
        return replace(
            documents, references=documents.references.with_columns(title=pl.Series(titles))
        )

    counter.rarity(library("Deep nets", "Deep nets", "Old trees"))
    rarity = counter.rarity(library("Deep nets", "Wide nets", None)).drop_nulls()
    once = dict.fromkeys(["deep", "wide", "deep net", "wide net"], log(4 / 2))
    assert dict(rarity.rows()) == pytest.approx(once | {"net": log(4 / 3)})


def test_the_softmax_is_within_each_paper_and_does_not_overflow():
    logs = log_softmax(np.array([0, log(3), 1000]), np.array([0, 0, 1]))
    assert np.exp(logs) == pytest.approx([1 / 4, 3 / 4, 1])


def test_the_weight_is_where_the_gain_meets_the_penalty():
    # The second paper has no source, and so no say.
    features = np.array([[1.0], [0.0], [5.0], [0.0]])
    labels = np.array([True, False, False, False])
    weights = fit_ranking(features, labels, np.array([0, 0, 1, 1]), penalty=0.5)
    assert weights == pytest.approx([brentq(lambda w: expit(-w) - w, 0, 1)], abs=1e-4)


@pytest.mark.slow
def test_the_scores_of_a_paper_add_up_to_1():
    table = citebench.run("source-tracing", "citetrace", demos.documents(24)).table()
    sums = table.group_by("id").agg(pl.col("prediction").sum())["prediction"]
    assert sums.to_list() == pytest.approx([1] * len(sums))
