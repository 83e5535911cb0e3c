from pathlib import Path

import pytest

import citebench
from citebench.reports.boards.notes import terms
from tests.reports.boards.toy import FOLDER, board_csv, read, store

pytestmark = pytest.mark.usefixtures("drawn")


def page():
    citebench.leaderboard()
    return read(FOLDER / "README.md")


def test_a_tuned_rows_settings_are_in_its_notes():
    store("mine", 1, trials=8, changed_settings={"depth": 3}, whole_counts=True)
    assert "- mine (best of 8): Settings: depth=3. Rounded to whole counts." in page()
    assert "Here N is 8." in page()


def test_our_own_designs_are_named_where_they_stand():
    store("theirs", 1, trials=8)
    assert "favours" not in page()
    store("citecast", 1, trials=8)
    assert "citecast is citebench's own design. We tried more ideas" in page()
    assert "citetrace" not in page()


def test_rows_that_give_every_paper_one_count_are_named(real):
    for model in ("mean", "persistence"):
        citebench.run("sequence", model, real, out="results")
    citebench.leaderboard()
    (path,) = Path("results/sequence").glob("*/README.md")
    assert "Every paper gets the same count from mean." in read(path)


@pytest.mark.parametrize(("task", "is_noted"), [("impact", True), ("cold-start", False)])
def test_the_counts_that_citecast_reads_are_noted_beside_a_published_model(task, is_noted):
    ours = store("citecast", 1).with_fields(task=task)
    theirs = store("theirs", 1, model_kind="published").with_fields(task=task)
    assert ("citation counts so far" in " ".join(terms([ours, theirs]))) == is_noted
    assert "citation counts so far" not in " ".join(terms([ours]))


def test_a_row_says_which_graph_it_had():
    store("walks", 1, details={"graph": "the labelled papers' references"})
    assert "- walks: Graph: the labelled papers' references." in page()


def test_seconds_include_the_cold_cost_of_text():
    store("mine", 1, seconds={"fit": 2, "predict": 1, "text": 40})
    assert board_csv()["seconds"].item() == 43


def test_rows_on_other_hardware_are_named():
    for model in ("a", "b"):
        store(model, 1, hardware={"cpu": "Slow", "cores": 2})
    store("c", 1, hardware={"cpu": "Fast", "cores": 16, "gpu": "Card"})
    assert "Hardware: Slow, 2 cores; Card, Fast, 16 cores for c." in page()
