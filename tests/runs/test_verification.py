"""tests/cli/test_boards.py has the edits that `verify` catches."""

import json
from pathlib import Path

import pytest

import citebench

RELEASED = Path(__file__).with_name("released")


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


def test_results_of_the_first_release_are_right():
    """0.1.0 stored these on `demo`: one has its `valid` split, and two lack today's columns."""
    assert list(citebench.verify(RELEASED).values()) == [None, None, None]


def test_a_score_that_needs_a_missing_column_is_a_fault():
    result = citebench.run("source-tracing", "constant")
    result.table().drop("analytic").write_parquet(result.predictions)
    assert fault().startswith("Its map_analytic for total is")


def test_a_table_without_the_truth_is_a_fault():
    result = citebench.run("impact", "mean")
    result.table().drop("truth").write_parquet(result.predictions)
    assert fault().endswith("are not those of the data.")


def test_facts_of_the_data_must_agree_except_for_what_was_dropped():
    citebench.run("impact", "mean")
    (path,) = citebench.verify("results")
    record = json.loads(path.read_bytes())
    record["data_facts"]["dropped_citations"]["unknown_id"] += 1
    path.write_text(json.dumps(record))
    assert fault() is None
    record["data_facts"]["papers"] += 1
    path.write_text(json.dumps(record))
    assert fault().startswith("Its data_facts is")


@pytest.mark.slow
def test_every_result_on_the_boards_is_right(real_data):
    faults = citebench.verify(Path(__file__).parents[2] / "leaderboards")
    assert set(faults.values()) == {None}
