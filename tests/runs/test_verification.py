"""tests/cli/test_boards.py has the edits that `verify` catches."""

from pathlib import Path

import pytest

import citebench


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
