"""Records of release 0.1.0 keep their rows, and still verify."""

import json
import shutil
from pathlib import Path

import pytest

import citebench
from citebench import Result
from citebench.runs.configured import ConfiguredModel
from citebench.runs.record import stored_results

LEADERBOARDS = Path(__file__).parents[2] / "leaderboards"
SUITE = {"tasks": "impact", "data": "works", "models": ["mean", "trees"]}


@pytest.fixture
def released(mirror, monkeypatch):
    """The release's results in `results`, and its corpus among the imported ones."""
    shutil.copytree(mirror / "release-0.1/results", "results")
    monkeypatch.setenv("CITEBENCH_DATA", str(mirror / "release-0.1"))
    return stored_results(Path("results"))


def test_they_open_whole(released):
    for path, result in released.items():
        stored = json.loads(path.read_bytes())
        loaded = result.model_dump(mode="json", include=set(stored))
        changed = {name for name in stored if loaded[name] != stored[name]}
        assert changed == {"predictions", "configuration"}


def test_they_verify(released):
    assert citebench.verify("results") == dict.fromkeys(released)


def test_a_sweep_finds_them_current(released):
    assert len(citebench.sweep(SUITE, dry_run=True).current) == 2


def test_a_rerun_takes_the_place_of_its_record(released):
    again = citebench.run("impact", "mean", "works")
    files = sorted(path.name for path in Path("results/impact/works/mean").iterdir())
    assert files == [f"{again.key}.json", f"{again.key}.parquet"]


def test_a_rerun_leaves_a_users_copy_of_the_record(released):
    (record,) = Path("results/impact/works/mean").glob("*.json")
    copy = shutil.copy(record, record.with_name("kept.json"))
    citebench.run("impact", "mean", "works")
    assert Path(copy).is_file()


@pytest.mark.parametrize("model", ["persistence", "trees", "gcn-lstm"])
def test_a_new_seed_joins_the_row_of_a_stored_result(model):
    results = [Result.load(path) for path in LEADERBOARDS.glob(f"sequence/vispub/{model}/*.json")]
    assert results
    for result in results:
        # All settings, since the changed ones omit a default that overrode a preset.
        today = ConfiguredModel.of(result.task, result.model, result.settings)
        assert result.configuration == today.configuration


def test_a_newer_format_is_refused(small):
    path = Path(citebench.run("impact", "mean", small).predictions).with_suffix(".json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format": 2}))
    with pytest.raises(citebench.CitebenchError, match="newer citebench"):
        Result.load(path)
