import pytest

from citebench.reports.boards.labels import distinct_names, row_name, setup
from tests.reports.boards.toy import store


def test_the_setup_of_a_test():
    result = store("a", 1, years={"test": 2018, "horizon": 5}, max_targets=2000)
    assert setup(result) == (
        "strict protocol, test split, test year 2018, horizon 5, at most 2,000 targets"
    )


def test_a_validation_says_which_year_it_scores():
    result = store("a", 1, split="valid", years={"test": 2018, "horizon": 5, "scored": 2013})
    assert setup(result) == (
        "strict protocol, valid split, test year 2018 (not scored), horizon 5, scored year 2013"
    )


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({}, "a (layers=8,4)"),
        ({"whole_counts": True}, "a (layers=8,4, whole counts)"),
        ({"variant": "wide"}, "a (wide)"),
        ({"trials": 6, "whole_counts": True}, "a (best of 6)"),
        ({"trials": 6, "variant": "wide"}, "a (wide, best of 6)"),
    ],
)
def test_the_name_of_a_row(fields, name):
    assert row_name(store("a", 1, changed_settings={"layers": [8, 4]}, **fields)) == name


def test_two_tuned_rows_are_told_apart_by_their_settings():
    runs = [store("a", 1, trials=6, whole_counts=rounds) for rounds in (False, True)]
    assert distinct_names(runs) == ["a (best of 6)", "a (whole counts, best of 6)"]
