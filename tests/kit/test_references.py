import polars as pl
import pytest

from citebench.kit.references import (
    mentions_in_context,
    mentions_in_running_text,
    paper_numbers,
    reference_features,
    title_key,
)
from tests.documents import one_paper


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("role", ["introduction", "introduction", "method"]),
        ("company", [2, 2, 1]),
        ("place", [1 / 6, 1 / 6, 3 / 6]),
    ],
)
def test_the_context_of_each_mention(column, expected):
    assert mentions_in_context(one_paper())[column].to_list() == expected


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("mentions", [2, 1, 0]),
        ("shared_mentions", [1.5, 0.5, 0]),
        ("in_method", [1, 0, 0]),
        ("cue_inspired", [1, 0, 0]),
        ("least_company", [1, 2, None]),
        ("age", [4, 0, None]),
        ("title_in_title", [0.5, 0, 0]),
        ("title_in_abstract", [0.25, 0, 0]),
        ("share_of_top", [1, 0.5, 0]),
    ],
)
def test_the_features_of_each_reference(feature, expected):
    documents = one_paper()
    table = reference_features(documents, mentions_in_context(documents))
    assert table[feature].to_list() == expected


def test_places_in_the_running_text_hold_the_markers():
    mentions, texts = mentions_in_running_text(one_paper())
    places = mentions.select("id", "start", "end").rows()
    assert [texts[paper][start:end] for paper, start, end in places] == ["[1]", "[2]", "[1]"]


@pytest.mark.parametrize(
    ("title", "key"),
    [("Schrödinger's  CAT.", "schrodingerscat"), ("Seven 77", None), ("Eight 888", "eight888")],
)
def test_a_title_key_ignores_spelling_and_needs_eight_characters(title, key):
    assert pl.select(title_key(pl.lit(title))).item() == key


def test_papers_are_numbered_in_order():
    assert paper_numbers(pl.DataFrame({"id": list("zzabb")})).tolist() == [0, 0, 1, 2, 2]
