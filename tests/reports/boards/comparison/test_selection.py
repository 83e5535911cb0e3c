import pytest

from citebench import CitebenchError
from tests.reports.boards.toy import compared, store, store_errors

WIDE = {"variant": "wide", "configuration": "wide", "changed_settings": {"width": 3}}
TUNED = {"trials": 8, "configuration": "tuned", "changed_settings": {"depth": 3}}


def scores(*models, **options):
    return dict(compared(*models, **options).select("Model", "set").rows())


@pytest.fixture(autouse=True)
def base():
    store("base", 3)


def test_a_mistyped_name_gets_a_hint():
    store("mine", 1)
    with pytest.raises(CitebenchError, match="Did you mean 'mine'"):
        scores("base", "mien")


@pytest.mark.parametrize("other", [WIDE, TUNED, {"whole_counts": True}])
def test_a_bare_name_means_the_row_with_defaults(other):
    store("mine", 2)
    store("mine", 1, **other)
    assert scores("base", "mine") == {"base": 3, "mine": 2}


def test_without_that_row_it_means_the_tuned_one():
    store("mine", 2, **TUNED)
    store("mine", 1, **WIDE)
    assert scores("base", "mine") == {"base": 3, "mine (best of 8)": 2}


def test_a_bare_name_never_means_the_only_variant():
    store("mine", 1, **WIDE)
    with pytest.raises(CitebenchError, match=r"no row with its default.*'mine \(wide\)'"):
        scores("base", "mine")


@pytest.mark.parametrize(("other", "name"), [(WIDE, "mine (wide)"), (TUNED, "mine (best of 8)")])
def test_a_board_with_only_another_row_does_not_fill_the_plain_row(other, name, caplog):
    store("base", 3, data="two")
    store("mine", 2)
    store("mine", 1, data="two", **other)
    assert "two" not in compared("base", "mine").columns
    assert f"for toy on two, only '{name}'" in caplog.text


@pytest.mark.parametrize("name", ["wide", "mine (wide)"])
def test_the_table_shows_a_rows_true_name(name):
    store("mine", 1, **WIDE)
    assert scores("base", name) == {"base": 3, "mine (wide)": 1}


def test_a_tuned_row_can_be_named_with_its_settings():
    store("mine", 1, **TUNED)
    assert scores("base", "mine (depth=3, best of 8)")["mine (depth=3, best of 8)"] == 1


def test_two_names_of_one_row_are_one_row():
    store("mine", 1, **TUNED)
    assert list(scores("base", "mine", reference="mine (best of 8)")) == [
        "base",
        "mine (best of 8)",
    ]
    with pytest.raises(CitebenchError, match="at least two"):
        scores("mine", "mine (best of 8)")


def test_a_variant_of_two_models_is_ambiguous_across_boards():
    for data, model in {"one": "mine", "two": "yours"}.items():
        store_errors("base", **{data: 3})
        store(model, 1, data=data, **WIDE)
    with pytest.raises(CitebenchError, match=r"'mine \(wide\)', 'yours \(wide\)'"):
        scores("base", "wide")


@pytest.mark.parametrize("other_data", ["set", "other"])
def test_one_name_for_two_programs_is_refused(other_data):
    store("mine", 2, configuration="aaaaaaaa")
    store("mine", 1, configuration="bbbbbbbb", data=other_data)
    with pytest.raises(CitebenchError, match=r"aaaaaa\)', 'mine \(version 1, bbbbbb\)'"):
        scores("base", "mine")
    assert scores("base", "mine (version 1, aaaaaa)")["mine (version 1, aaaaaa)"] == 2
