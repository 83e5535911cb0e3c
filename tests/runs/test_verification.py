import json
from pathlib import Path

import polars as pl
import pytest

import citebench


@pytest.fixture
def record():
    return Path(citebench.run("impact", "persistence").predictions).with_suffix(".json")


def fault():
    (found,) = citebench.verify("results").values()
    return found


@pytest.mark.parametrize("task", ["impact", "sequence", "cold-start"])
@pytest.mark.parametrize(
    "options",
    [{}, {"split": "valid"}, {"split": "valid", "horizon": 7}, {"protocol": "published"}],
    ids=str,
)
def test_a_fresh_result_is_right(task, options):
    citebench.run(task, "mean", **options)
    assert fault() is None


def test_a_validation_result_of_the_first_release_is_right():
    """`released` holds what 0.1.0 stored for `--split valid` on `demo`."""
    assert list(citebench.verify(Path(__file__).with_name("released")).values()) == [None]


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("seed", 4, "does not match its file's name"),
        ("fingerprint", "0", "Its fingerprint is 0"),
        ("changed_settings", {"a": 1}, "not among its settings"),
        ("metrics", {"total": {"n": 1}}, "Its n for total is 1"),
    ],
)
def test_an_edited_record(record, field, value, message):
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {field: value}))
    assert message in fault()


@pytest.mark.parametrize(
    ("column", "message"),
    [("prediction", "its predictions score"), ("truth", "not those of the data")],
)
def test_edited_predictions(record, column, message):
    path = record.with_suffix(".parquet")
    pl.read_parquet(path.read_bytes()).with_columns(pl.col(column) + 1).write_parquet(path)
    assert message in fault()
