"""Whole commands on the real corpora, start-up included. The first round fills the cache."""

import subprocess
import sys
from pathlib import Path

import pytest

BOARDS = Path(__file__).parents[1] / "leaderboards"
CITECAST = ["run", "--task=impact", "--model=citecast"]
COMMANDS = {
    "citecast-demo": [*CITECAST, "--data=demo"],
    "citecast-vispub": [*CITECAST, "--data=vispub"],
    "citecast-hepth": [*CITECAST, "--data=hepth"],
    "citetrace": ["run", "--task=source-tracing", "--model=citetrace", "--data=pst"],
    "predict-demo": ["predict", "--data=demo"],
    "predict-vispub": ["predict", "--data=vispub"],
    "info": ["data", "info", "hepth"],
    "leaderboard": ["leaderboard", BOARDS, "--check"],
    "compare": ["compare", "trees", "persistence", "--task=impact", f"--results={BOARDS}"],
    "verify": ["verify", BOARDS],
    "dry-run": ["sweep", BOARDS / "suite.toml", "--dry-run"],
    "plugin-check": ["plugin", "check", "persistence"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_command(measure, real_data, name):
    command = [sys.executable, "-m", "citebench", *COMMANDS[name]]
    measure(lambda: subprocess.run(command, check=True, capture_output=True), "whole commands")
