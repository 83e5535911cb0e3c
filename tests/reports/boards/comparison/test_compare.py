import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.reports.boards.toy import compared, store


def test_several_folders_are_read(cli):
    store("base", 3, out="theirs")
    store("mine", 1, out="ours")
    out = cli("compare base mine --results theirs --results ours --format csv").out
    assert pl.read_csv(out.encode()).select("Model", "set").rows() == [("base", 3), ("mine", 1)]


def test_of_one_run_in_two_folders_the_first_counts_and_the_other_is_named(caplog):
    store("base", 3, out="ours")
    store("mine", 1, out="ours")
    repeat = store("mine", 2, out="theirs")
    assert compared("base", "mine", folder=["ours", "theirs"])["set"].to_list() == [3, 1]
    assert f"{repeat.predictions} is left out" in caplog.text


def test_one_name_for_a_list_is_one_message():
    with pytest.raises(CitebenchError, match="`models` must be a list"):
        citebench.compare("mine")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--metric wurst", "Unknown metric 'wurst'. Did you mean 'worst'?"),
        ("--slice fresh", "Unknown slice 'fresh'"),
        ("--figure plot.png", "must end in .pdf or .svg"),
        ("--figure plot.svg --figure-of ages", "Did you mean 'age'?"),
        ("--figure-of age", "needs --figure"),
    ],
)
def test_a_mistake_is_one_message(options, message, cli):
    store("base", 3)
    store("mine", 1)
    done = cli(f"compare base mine {options}")
    assert done.code == 2
    assert message in done.err


def test_a_slice_that_differs_between_rows_has_scores_and_no_test(real):
    worst = [
        citebench.run("cold-start", model, real)["worst_group"] for model in ("mean", "median")
    ]
    table = compared("mean", "median", slice="worst_group")
    assert table["corpus"].to_list() == pytest.approx([each["male"] for each in worst], rel=1e-5)
    assert table["corpus: p"].is_null().all()


def test_a_metric_of_a_slice_is_that_of_the_predictions(real, cli):
    errors = []
    for model in ("mean", "persistence"):
        fresh = citebench.run("impact", model, real).table().filter("fresh")
        errors.append(((fresh["truth"].log1p() - fresh["prediction"].log1p()) ** 2).mean() ** 0.5)
    out = cli("compare mean persistence --metric RMSLE --slice fresh --format csv").out
    table = pl.read_csv(out.encode())
    assert table["corpus"].to_list() == pytest.approx(errors, rel=1e-5)
    row = table.row(1, named=True)
    assert row["corpus: difference"] == pytest.approx(errors[1] - errors[0], rel=1e-5)
    assert (
        row["corpus: difference low"] < row["corpus: difference"] < row["corpus: difference high"]
    )
