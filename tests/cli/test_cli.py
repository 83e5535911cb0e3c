import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.corpora import write_folder


def test_run_prints_the_record_and_demo_says_that_it_is_simulated(cli):
    record = json.loads(cli("run --task impact --model median --json").out)
    assert record["data"] == "demo"
    assert record["simulated"]
    for line in (
        "run --task impact --model median",
        f"score --task impact {record['predictions']}",
        "data info demo",
    ):
        assert "simulated" in cli(line).out


def test_a_folders_defaults_and_dropped_citations_are_in_the_output(cli, small, tmp_path):
    with (write_folder(small, tmp_path / "mine") / "citations.csv").open("a") as file:
        file.write("p0000200,nobody\n")
    out = cli("run --task impact --model mean --data mine").out
    assert "1 to or from unknown ids" in out
    assert "last full year is 2019" in out
    assert "test year 2014, horizon 5" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --task impact --model dpdcc", "Unknown model 'dpdcc'. Did you mean 'dppdcc'?"),
        ("run --task Impakt --model mean", "Did you mean 'impact'?"),
        ("run --task impact --model mean --data vizpub", "Did you mean 'vispub'?"),
        (
            "run --task impact --model trees --set round=3",
            "Unknown setting 'round'. Did you mean 'rounds'?",
        ),
        ("run --task impact --model trees --set rounds=many", "Setting rounds='many'"),
        ("run --task impact --model trees --set rounds", "KEY=VALUE"),
        ("run --task impact --model dppdcc --set heads=5", "multiple of heads"),
        ("run --task impact --model dppdcc --device cuda:99", "'cuda:99' is not available"),
        ("run --task impact --model mean --device gpu", "Unknown device"),
        ("run --task impact --model mean --seed -1", "seed must be"),
        (
            "run --task impact --model mean --test-year 2019 --horizon 5",
            "needs citations through 2024",
        ),
        (f"run --task impact --model mean --out {sys.executable}/x", "Cannot store results"),
        ("run --task impact --model mean --seed 1 --seed 2", "--seed is given 2 times"),
        ("run --task impact --model trees --set rounds=3 --set rounds=4", "gives 'rounds' twice"),
        ("plugin check treez", "Did you mean 'trees'"),
        ("plugin check trees --set round=3", "Did you mean 'rounds'"),
        ("run --task impact --model mean --data .", "has no papers.csv"),
        ("score --task impact nothing.csv", "no file nothing.csv"),
        ("leaderboard", "no results in results"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(mistake, line, message):
    assert message in mistake(line)
    assert not Path("results").exists()


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )


def command(line, blocked=()):
    setup = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked})); sys.argv[1:] = {line.split()}"
    )
    return f"{setup}; import citebench.__main__"


@pytest.mark.parametrize("line", ["list", "--help", "run --help"])
def test_listing_and_help_import_nothing_heavy(line):
    done = python(command(line, ("torch", "numpy", "polars", "pandas", "matplotlib")))
    assert done.stderr == ""
    assert done.returncode == 0


def test_the_core_runs_without_torch():
    assert python(command("run --task impact --model persistence", ("torch",))).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands a parent's peak on")
def test_peak_memory_is_the_runs_own():
    ballast = b"x" * (600 << 20)
    record = json.loads(python(command("run --task impact --model mean --json")).stdout)
    assert 20 < record["peak_memory_mb"] < len(ballast) >> 20


def test_outside_plugins_load_and_a_broken_one_stops_nothing_else(tmp_path):
    (tmp_path / "outside-1.dist-info").mkdir()
    (tmp_path / "outside-1.dist-info/METADATA").write_text("Name: outside\nVersion: 1\n")
    (tmp_path / "outside-1.dist-info/entry_points.txt").write_text(
        "[citebench]\nbroken = absent\ngood = good\nathief = thief\n"
    )
    plugin = (
        "import citebench\n"
        "class One(citebench.Model):\n    def predict(self, query): return query.answer(1)\n"
        "@citebench.hookimpl\ndef register_models():\n"
        "    return [citebench.ModelSpec({!r}, 'good:One', task='impact')]\n"
    )
    (tmp_path / "good.py").write_text(plugin.format("one"))
    (tmp_path / "thief.py").write_text(plugin.format("mean"))
    done = python(command("run --task impact --model one --json"), PYTHONPATH=str(tmp_path))
    assert json.loads(done.stdout)["model"] == "one"
    assert "plugin 'broken' failed to load" in done.stderr
    assert "plugin 'athief' failed to load" in done.stderr
