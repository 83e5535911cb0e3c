"""Reruns the results of outside plugins that the last commit adds or changes.

They fall into groups, one for each plugin's commit, task and data set. Without arguments, this
prints the groups' numbers as JSON. With `--group`, it installs that group's plugin and runs it, so
use that only on a machine that is thrown away. No text from a record reaches a shell.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import citebench
from citebench import CitebenchError, Result

RECORDS = ":(glob)leaderboards/*/*/*/*.json"


def changed_records() -> list[Path]:
    """The records that differ from the first parent, which is the base of a pull request."""
    options = ["--name-only", "-z", "--no-renames", "--diff-filter=d"]
    command = ["git", "diff", *options, "HEAD^1", "HEAD", "--", RECORDS]
    names = subprocess.check_output(command, encoding="utf-8").split("\0")
    return [Path(name) for name in names if name]


def is_bundled(result: Result) -> bool:
    """Whether citebench itself has the model of a `result`, whatever the record claims."""
    models = citebench.list().models
    return any(spec.bundled and spec.name == result.model for spec in models)


def requirement_of(result: Result, path: Path) -> str:
    """What pip is to install for the `result` at `path`; nothing for a renamed bundled model."""
    if result.model_origin:
        return result.model_origin.requirement()
    if result.model_source:
        raise CitebenchError(
            f"{path} names no commit of its plugin. Install the plugin with "
            "`pip install git+https://...`, delete its results, and make them again."
        )
    return ""


def groups_of(records: list[Path]) -> list[tuple[str, list[Path]]]:
    """For each group of the `records`, what pip is to install, and its records."""
    groups = defaultdict(list)
    for path in records:
        result = Result.load(path)
        if is_bundled(result):
            sys.stderr.write(f"{path} is of a bundled model, and is not rerun.\n")
        else:
            groups[requirement_of(result, path), result.task, result.data].append(path)
    return [(requirement, paths) for (requirement, *_), paths in sorted(groups.items())]


def main() -> int:
    """Follow the command line, and return the exit code."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", type=int, help="The number of the group to install and rerun.")
    number = parser.parse_args().group
    groups = groups_of(changed_records())
    if number is None:
        json.dump(list(range(len(groups))), sys.stdout)
        return 0
    requirement, records = groups[number]
    module = [sys.executable, "-m"]
    if requirement and subprocess.call([*module, "pip", "install", requirement]):
        raise CitebenchError(f"pip could not install {requirement}.")
    return subprocess.call([*module, "citebench", "rerun", *records])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CitebenchError as error:
        sys.exit(str(error))
