"""The verb `sweep`."""

import math
from collections.abc import Mapping
from concurrent.futures import Future, as_completed
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from polars.exceptions import PolarsError

from citebench._support.arguments import checked
from citebench._support.files import require_writable, user_path
from citebench._support.processes import cores
from citebench._support.progress import log
from citebench.errors import CitebenchError
from citebench.runs import Result
from citebench.runs.runner import check_request, task_type
from citebench.runs.verification import require_same_scores
from citebench.sweeps.job import Job, Outcome
from citebench.sweeps.planning import Planner, WantedRun
from citebench.sweeps.pools import Submit, dask_pool, local_pool
from citebench.sweeps.suite import Experiment, read_suite


@dataclass
class Summary:
    """What a sweep did.

    Attributes
    ----------
    ran, current
        The results that it made, and those that it found stored.
    failed
        The cause of each run's failure, under a description of the run.
    pending
        The runs that a dry run would do.
    """

    ran: list[Result] = field(default_factory=list)
    current: list[Result] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)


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
    """
    check_request(0, device)
    pool = _choose_pool(jobs, threads, scheduler)
    own_out, experiments = read_suite(suite if isinstance(suite, Mapping) else user_path(suite))
    folder = user_path(out) if out else own_out or Path("results")
    require_writable(folder, "results")
    with nullcontext() if dry_run else pool as submit:
        return _Sweep(folder, Planner(device, is_local=not scheduler), submit).run(experiments)


def _choose_pool(
    jobs: int, threads: int | None, scheduler: str | None
) -> AbstractContextManager[Submit]:
    if jobs < 1 or (threads is not None and threads < 1):
        raise CitebenchError("--jobs and --threads must be at least 1.")
    if scheduler and jobs > 1:
        raise CitebenchError(
            "Give --jobs or --scheduler, not both: "
            "a cluster's workers decide how many runs they take."
        )
    if scheduler:
        return dask_pool(scheduler, threads or 1)
    if (fitting := max(1, cores() // (threads or 1))) < jobs:
        log.info("There are cores for %d runs at a time, not %d.", fitting, jobs)
        jobs = fitting
    return local_pool(jobs, threads or cores() // jobs)


class _Sweep:
    """Without `submit` it is a dry run."""

    def __init__(self, folder: Path, planner: Planner, submit: Submit | None) -> None:
        self._folder, self._planner, self._submit = folder, planner, submit
        self._summary = Summary()
        self._results: dict[Path, Result | None] = {}

    def run(self, experiments: list[Experiment]) -> Summary:
        """First every trial on validation, with the first seed. Only the winners meet the test."""
        grids = [_trials_of(experiment) for experiment in experiments]
        results = iter(self._do([trial for grid in grids for trial in grid]))
        wanted = []
        for experiment, grid in zip(experiments, grids, strict=True):
            losses = [_loss(result) for _ in grid if (result := next(results))]
            # With a trial missing, another may yet win, and would be a second look at the test.
            if len(losses) == len(grid):
                winner = experiment.candidates[losses.index(min(losses)) if grid else 0]
                wanted += [
                    WantedRun(experiment, winner, seed, experiment.options, len(grid) or None)
                    for seed in experiment.seeds
                ]
        self._do(wanted)
        return self._summary

    def _do(self, runs: list[WantedRun]) -> list[Result | None]:
        """The result of each run, or None if it failed or is pending."""
        places: list[Path | None] = [None] * len(runs)
        running: dict[Future[Outcome], WantedRun] = {}
        # A worker keeps one data set, so the runs on each are done together.
        for position, wanted in sorted(enumerate(runs), key=lambda run: run[1].experiment.data):
            try:
                job = self._planner.job(wanted)
            except CitebenchError as error:
                self._fail(wanted, str(error))
                continue
            places[position] = job.planned.path_in(self._folder)
            if future := self._start(wanted, job):
                running[future] = wanted
        total = len(running)
        for number, future in enumerate(as_completed(running), 1):
            self._finish(running.pop(future), _outcome_of(future), f"[{number}/{total}]")
        return [self._results[place] if place else None for place in places]

    def _start(self, wanted: WantedRun, job: Job) -> Future[Outcome] | None:
        """Submit a job, unless the sweep has met it before or its result is stored."""
        place = job.planned.path_in(self._folder)
        if place in self._results:
            return None
        self._results[place] = stored = _stored(job, self._folder)
        if stored:
            self._summary.current.append(stored)
        elif self._submit is None:
            self._summary.pending.append(str(wanted))
        else:
            return self._submit(job, self._planner.opener(wanted))
        return None

    def _finish(self, wanted: WantedRun, outcome: Outcome, counter: str) -> None:
        if isinstance(outcome, str):
            self._fail(wanted, outcome)
            return
        # The predictions of thousands of runs would not fit in memory.
        result = outcome.store(self._folder).holding(None)
        self._results[result.path_in(self._folder)] = result
        self._summary.ran.append(result)
        log.info("%s %s: done in %.1f s", counter, wanted, sum(result.seconds.values()))

    def _fail(self, wanted: WantedRun, cause: str) -> None:
        log.warning("Failed: %s. %s", wanted, cause)
        self._summary.failed[str(wanted)] = cause


def _trials_of(experiment: Experiment) -> list[WantedRun]:
    if not experiment.tuned:
        return []
    options = replace(experiment.options, split="valid")
    seed = experiment.seeds[0]
    return [WantedRun(experiment, settings, seed, options) for settings in experiment.candidates]


def _loss(result: Result) -> float:
    """The ranking metric, with the sign that makes lower better; infinite if it is undefined."""
    metric = task_type(result.task).ranking_metric()
    assert metric
    value = result["total"].get(metric.name)
    if value is None:
        return math.inf
    return value if metric.lower_is_better else -value


def _outcome_of(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        return "The scheduler was lost."
    if error := future.exception():
        return f"{type(error).__name__}: {error}"
    return future.result()


def _stored(job: Job, folder: Path) -> Result | None:
    """A job's result, if it is whole, true to its predictions, and rounded only as wanted."""
    for path in job.planned.stored_in(folder):
        with suppress(CitebenchError, OSError, PolarsError):
            result = Result.load(path)
            require_same_scores(result.metrics, task_type(result.task).score(result.table()))
            if result.digits in {None, job.digits}:
                return result
    return None
