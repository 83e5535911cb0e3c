import pytest

import citebench
from citebench import CitebenchError
from tests.reports.boards.toy import Toy, store

TUNED = {"variant": "tuned", "configuration": "tuned", "changed_settings": {"depth": 3}}


def lines(*models, **options):
    return citebench.compare(models, format="csv", **options).splitlines()


def test_data_sets_are_columns(cli):
    for data, miss in {"one": 1, "two": 2}.items():
        store("base", miss, data=data)
        store("mine", miss / 4, data=data)
    table = cli("compare mine base --reference base --format latex").out.splitlines()
    assert r"Model & one & two \\" in table
    assert r"mine & \textbf{0.250$^{*}$} & \textbf{0.500$^{*}$} \\" in table
    assert r"base & 1.000 & 2.000 \\" in table


def test_a_mistyped_name_gets_a_hint():
    store("base", 1)
    store("mine", 1)
    with pytest.raises(CitebenchError, match="Did you mean 'mine'"):
        lines("base", "mien")


def test_a_bare_name_means_the_plain_row():
    store("base", 3)
    store("mine", 2)
    store("mine", 1, **TUNED)
    assert lines("base", "mine")[-1] == "mine,2.000*"


def test_a_bare_name_never_means_the_only_variant():
    store("base", 3)
    store("mine", 1, **TUNED)
    with pytest.raises(CitebenchError, match=r"no row with its default.*'mine \(tuned\)'"):
        lines("base", "mine")


def test_a_board_with_only_a_variant_does_not_fill_the_plain_row(caplog):
    for data in ("one", "two"):
        store("base", 3, data=data)
    store("mine", 2, data="one")
    store("mine", 1, data="two", **TUNED)
    assert lines("base", "mine") == ["Model,one", "base,3.000", "mine,2.000*"]
    assert "for toy on two, only 'mine (tuned)'" in caplog.text


@pytest.mark.parametrize("name", ["tuned", "mine (tuned)"])
def test_the_table_shows_a_rows_true_name(name):
    store("base", 3)
    store("mine", 1, **TUNED)
    assert lines("base", name)[-1] == "mine (tuned),1.000*"


def test_a_variant_of_two_models_is_ambiguous_across_boards():
    for data, model in {"one": "mine", "two": "yours"}.items():
        store("base", 3, data=data)
        store(model, 1, data=data, **TUNED)
    with pytest.raises(CitebenchError, match=r"'mine \(tuned\)', 'yours \(tuned\)'"):
        lines("base", "tuned")


@pytest.mark.parametrize("other_data", ["set", "other"])
def test_one_name_for_two_programs_is_refused(other_data):
    store("base", 3)
    store("mine", 2, configuration="aaaaaaaa")
    store("mine", 1, configuration="bbbbbbbb", data=other_data)
    with pytest.raises(CitebenchError, match=r"aaaaaa\)', 'mine \(version 1, bbbbbb\)'"):
        lines("base", "mine")
    assert lines("base", "mine (version 1, aaaaaa)")[-1] == '"mine (version 1, aaaaaa)",2.000*'


def test_several_folders_are_read(cli):
    store("base", 3, out="theirs")
    store("mine", 1, out="ours")
    out = cli("compare base mine --results theirs --results ours --format csv").out
    assert out.splitlines() == ["Model,set", "base,3.000", "mine,1.000*"]


def test_of_one_run_in_two_folders_the_first_counts_and_the_other_is_named(caplog):
    store("base", 3, out="ours")
    store("mine", 1, out="ours")
    repeat = store("mine", 2, out="theirs")
    assert lines("base", "mine", folder=["ours", "theirs"])[-1] == "mine,1.000*"
    assert f"{repeat.predictions} is left out" in caplog.text


def test_columns_of_one_data_set_are_told_apart_by_their_years():
    for year in (2000, 2001):
        store("base", 3, years={"test": year})
        store("mine", 1, years={"test": year})
    assert lines("base", "mine")[0] == "Model,set (test year 2000),set (test year 2001)"


def test_the_caption_says_where_nothing_was_tested(monkeypatch):
    monkeypatch.setattr(Toy, "ranked_by", "worst")
    store("base", 3)
    store("mine", 1)
    table = citebench.compare(["base", "mine"])
    assert "Differences are not tested for toy on set." in table
    assert "bootstrap" not in table


def test_one_name_for_a_list_is_one_message():
    with pytest.raises(CitebenchError, match="`models` must be a list"):
        citebench.compare("mine")
