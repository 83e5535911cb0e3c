from citebench.reports.boards.labels import row_name, setup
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


def test_a_row_is_named_with_its_settings_and_trials():
    result = store("a", 1, changed_settings={"layers": [8, 4]}, trials=6)
    assert row_name(result) == "a (layers=8,4, best of 6)"
