"""The verb `sweep`."""

import math
import re
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from citebench._support.arguments import checked
from citebench._support.files import require_writable, user_path
from citebench.errors import CitebenchError
from citebench.runs.runner import check_request
from citebench.sweeps.dispatch import Dispatcher
from citebench.sweeps.experiments import Experimenter
from citebench.sweeps.planning import Planner
from citebench.sweeps.pools import choose_pool
from citebench.sweeps.pruning import delete, outdated
from citebench.sweeps.suite import Experiment, read_suite
from citebench.sweeps.summary import Summary

_SECONDS_OF_A_MINUTE = 60


@checked
def sweep(
    suite: str | Path | Mapping[str, Any] = "leaderboards/suite.toml",
    *,
    jobs: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    dry_run: bool = False,
    shard: str | None = None,
    minutes: float | None = None,
    prune: bool = False,
) -> Summary:
    """Do every run of a suite whose result is not current. A failure does not stop the others.

    Parameters
    ----------
    suite
        A TOML file, or a dict with the same keys. docs/sweeps.md explains them.
    jobs
        How many runs go on at a time on this machine.
    threads
        For each run; by default its share of the cores, or 1 on a cluster.
    scheduler
        The address of a Dask cluster to run on.
    device
        As for `run`.
    out
        The folder of results; by default the suite's `out`, or else `results`.
    dry_run
        Only list the runs that are not current.
    shard
        As in `2/8`: do only the second of eight parts of the suite.
    minutes
        Start no run after so long. The rest is listed as pending.
    prune
        Where all that the suite wants of a bundled model on a task is current, delete that model's
        other results on the suite's data sets for that task, and the searches that only they name.
    """
    check_request(0, device)
    if minutes is not None and (scheduler or not minutes >= 0):
        raise CitebenchError("--minutes must be 0 or more, and is not for --scheduler.")
    workers = choose_pool(jobs, threads, scheduler)
    own_out, experiments = read_suite(suite if isinstance(suite, Mapping) else user_path(suite))
    if shard is not None:
        experiments = _shard_of(experiments, shard)
    folder = user_path(out) if out else own_out or Path("results")
    require_writable(folder, "results")

    planner = Planner(device, is_local=not scheduler)
    seconds = math.inf if minutes is None else minutes * _SECONDS_OF_A_MINUTE
    with nullcontext() if dry_run else workers as pool:
        dispatcher = Dispatcher(planner, pool, seconds)
        experimenter = Experimenter(folder, planner, dispatcher, stores=not dry_run)
        summary = experimenter.run(experiments)
    if prune:
        summary.pruned = outdated(folder, experimenter.complete_models(), summary)
        if not dry_run:
            delete(summary.pruned)
    return summary


def _shard_of(experiments: list[Experiment], shard: str) -> list[Experiment]:
    """All runs of a model on a task share a shard, since they may wait for one search."""
    numbers = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.replace(" ", ""))
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise CitebenchError(
            f"--shard takes a part and the number of parts, as in 2/8, not {shard!r}."
        )
    part, parts = map(int, numbers.groups())
    pairs = list(dict.fromkeys((each.task, each.model) for each in experiments))
    own = set(pairs[part - 1 :: parts])
    return [each for each in experiments if (each.task, each.model) in own]
