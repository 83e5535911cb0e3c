"""The command `verify`. tests/reports/boards has `leaderboard` and `compare`."""

from pathlib import Path

import polars as pl
import pytest

import citebench
from tests.corpora import write_folder
from tests.reports.boards.toy import edit

MODELS = {
    "impact": "mean",
    "sequence": "mean",
    "cold-start": "mean",
    "source-tracing": "mentions",
    "sentiment": "length",
}


@pytest.fixture
def result():
    return citebench.run("impact", "persistence", max_targets=200, horizon=3)


def assert_fault(cli, message):
    done = cli("verify")
    assert done.code == 1
    assert message in done.out


@pytest.mark.slow
@pytest.mark.parametrize("task", MODELS)
def test_it_accepts_what_was_run(task, cli):
    citebench.run(task, MODELS[task])
    done = cli("verify")
    assert done.code == 0
    assert done.out == "1 of 1 results are verified.\n"


def test_it_catches_an_edited_metric(result, cli):
    edit(result, metrics=result.metrics | {"prev": result.metrics["prev"] | {"male": 0.1}})
    assert_fault(cli, "male for prev is 0.1")


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"seed": 7}, "does not match its file's name"), ({"fingerprint": "0"}, "fingerprint is 0")],
)
def test_it_catches_an_edited_field(fields, message, result, cli):
    edit(result, **fields)
    assert_fault(cli, message)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.with_columns(prediction=1.0), "its predictions score"),
        (lambda table: table.with_columns(pl.col("truth") + 1), "not those of the data"),
        (lambda table: table[1:], "missing"),
    ],
)
def test_it_catches_edited_predictions(change, message, result, cli):
    change(result.table()).write_parquet(result.predictions)
    assert_fault(cli, message)


def test_it_catches_missing_predictions(result, cli):
    Path(result.predictions).unlink()
    assert_fault(cli, "missing or damaged")


def test_it_takes_the_path_of_unnamed_data(small, cli, tmp_path):
    citebench.run("impact", "mean", write_folder(small, tmp_path / "far/mine"))
    assert cli("verify").code == 1
    assert cli("verify --data far/mine").code == 0
