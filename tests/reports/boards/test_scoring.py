from pathlib import Path

import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.reports.boards.toy import board_csv, compared, edit, record_of, store

pytestmark = pytest.mark.usefixtures("drawn")
FLATTERING = {"total": {"n": 4, "gap": 0.01, "hits": 0.99, "worst": 0.01}}


def test_edited_metrics_change_no_page_and_are_named(caplog):
    store("good", 1)
    bad = store("bad", 2)
    honest = {path: path.read_bytes() for path in citebench.leaderboard()}
    assert caplog.text == ""
    edit(bad, metrics=FLATTERING)
    assert {path: path.read_bytes() for path in citebench.leaderboard()} == honest
    assert f"{record_of(bad)}: Its gap for total is 0.01" in caplog.text
    assert "its predictions score 2.0" in caplog.text


def test_compare_scores_the_predictions_too(caplog):
    store("good", 1)
    edit(store("bad", 2), metrics=FLATTERING)
    assert compared("good", "bad")["set"].to_list() == [1, 2]
    assert "Its gap for total is 0.01" in caplog.text


def test_the_task_and_not_the_record_says_what_ranks():
    edit(store("close", 0.1), ranked_by="hits")
    edit(store("mostly-exact", [1.0, 2.0, 3.0, 40.0]), ranked_by="hits")
    assert board_csv()["model"].to_list() == ["close", "mostly-exact"]


def test_a_metric_that_the_record_lacks_is_worked_out(caplog):
    edit(store("old", 2), metrics={"total": {"n": 4, "gap": 2.0}})
    assert board_csv()["worst"].item() == 2
    assert caplog.text == ""


@pytest.mark.parametrize("truth", [[1.0, 2.0, 3.0, 9.0], [1.0, 2.0, 3.0]])
def test_runs_with_different_truths_make_no_board(truth):
    store("honest", 1)
    cheat = store("cheat", 0, truth=truth)
    with pytest.raises(CitebenchError, match="different targets or truths") as error:
        citebench.leaderboard()
    assert cheat.predictions in str(error.value)


def test_a_result_without_citations_so_far_gets_its_slices_from_a_later_one(real):
    old = citebench.run("impact", "persistence", real)
    table = old.table()
    table.drop("so_far").write_parquet(old.predictions)
    citebench.leaderboard()
    assert "male_uncited" not in pl.read_csv("results/impact/corpus/board.csv").columns
    citebench.run("impact", "mean", real)
    citebench.leaderboard()
    row = pl.read_csv("results/impact/corpus/board.csv").filter(model="persistence")
    # Persistence predicts 0 for a paper that was never cited.
    expected = table.filter(so_far=0)["truth"].log1p().mean()
    assert row["male_uncited"].item() == pytest.approx(expected, abs=1e-6)


def test_the_order_of_stored_rows_is_no_difference():
    store("a", [1.0, 2.0, 3.0, 8.0])
    result = store("b", [1.0, 2.0, 3.0, 8.0])
    result.table().reverse().write_parquet(result.predictions)
    assert board_csv()["p_against_leader"].to_list() == [None, 1]


@pytest.mark.parametrize("value", [None, float("nan")])
def test_predictions_that_are_no_numbers_are_refused(value):
    result = store("a", 1)
    holes = pl.Series([1.0, 2.0, 3.0, value])
    result.table().with_columns(prediction=holes).write_parquet(result.predictions)
    with pytest.raises(CitebenchError, match="not finite"):
        citebench.leaderboard()


def test_missing_predictions_are_named():
    predictions = Path(store("a", 1).predictions)
    predictions.unlink()
    with pytest.raises(CitebenchError, match=f"{predictions.name} are missing"):
        citebench.leaderboard()


def test_a_task_that_is_not_installed_is_named():
    store("a", 1, task="gone")
    with pytest.raises(CitebenchError, match="task 'gone', which is not installed"):
        citebench.leaderboard()


def test_such_a_task_does_not_stop_a_comparison_of_other_models():
    store("a", 1)
    store("b", 1)
    store("c", 1, task="gone")
    assert compared("a", "b")["set"].to_list() == [1, 1]
