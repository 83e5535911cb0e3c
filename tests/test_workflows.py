"""The files in `.github`. `.ci/run` also lints them."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

import citebench

GITHUB = Path(__file__).parents[1] / ".github"
SCRIPT = GITHUB / "scripts/rerun_submitted.py"
# git is told that this address is a folder, so nothing is fetched.
ADDRESS = "https://example.invalid/ada/my-model"


def read(name):
    return yaml.safe_load((GITHUB / name).read_bytes())


def jobs_that_write(workflow):
    return [
        name
        for name, job in workflow["jobs"].items()
        if "write" in job.get("permissions", workflow["permissions"]).values()
    ]


@pytest.mark.parametrize(
    ("name", "writers"), [("boards", ["publish"]), ("regenerate", ["offer"]), ("rerun", [])]
)
def test_only_a_last_job_may_write(name, writers):
    assert jobs_that_write(read(f"workflows/{name}.yml")) == writers


@pytest.mark.parametrize("file", sorted(GITHUB.rglob("*.yml")), ids=lambda file: file.parent.name)
def test_no_expression_is_written_into_a_command(file):
    content = read(file)
    jobs = content["jobs"].values() if "jobs" in content else [content["runs"]]
    commands = [step["run"] for job in jobs for step in job["steps"] if "run" in step]
    assert commands
    assert [command for command in commands if "${{" in command] == []


def output_of(*command, folder="."):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit(folder):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    output_of("git", "init", folder=folder)
    output_of("git", "add", "--all", folder=folder)
    output_of("git", *identity, "commit", "--allow-empty", "--message=Change", folder=folder)
    return output_of("git", "rev-parse", "HEAD", folder=folder)


def python_of_new_environment(folder):
    """It sees this environment's packages."""
    venv.create(folder)
    packages = next(folder.glob("lib/*/site-packages"))
    outer = sysconfig.get_path("purelib")
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({outer!r})", "utf-8")
    return folder / "bin/python"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A repository of boards, before a pull request. git ignores the user's own settings."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    (tmp_path / "clone").mkdir()
    commit("clone")
    return tmp_path / "clone"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="its environments are laid out otherwise")
def test_a_submitted_result_is_rerun_from_its_commit(clone, tmp_path, monkeypatch):
    variables = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{(tmp_path / 'my-model').as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": ADDRESS,
        "PIP_NO_INDEX": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    citebench.new_plugin("my-model")
    pinned = commit("my-model")
    author = python_of_new_environment(tmp_path / "author")
    output_of(author, "-m", "pip", "install", f"git+{ADDRESS}")
    run = "-m citebench run --task impact --model my-model --out leaderboards"
    output_of(author, *run.split(), folder=clone)
    citebench.run("impact", "mean", out=clone / "leaderboards")
    commit(clone)
    (record,) = clone.glob("leaderboards/*/*/my-model/*.json")
    assert citebench.Result.load(record).model_origin.requirement() == f"git+{ADDRESS}@{pinned}"

    next(Path("my-model").glob("*/model.py")).write_text("a later commit", encoding="utf-8")
    commit("my-model")
    runner = python_of_new_environment(tmp_path / "runner")
    assert output_of(runner, SCRIPT, folder=clone) == "[0]"
    printed = output_of(runner, SCRIPT, "--group", "0", folder=clone)
    assert printed.endswith("The predictions are the same.\n1 of 1 results are reproduced.")


class Unpublished(citebench.Model):
    def predict(self, query):
        return query.answer(0)


@pytest.mark.slow
def test_a_result_without_a_commit_is_refused(clone, small):
    citebench.run("impact", Unpublished, small, out=clone / "leaderboards")
    commit(clone)
    done = subprocess.run([sys.executable, SCRIPT], cwd=clone, capture_output=True, text=True)
    assert done.returncode == 1
    assert "names no commit of its plugin" in done.stderr
