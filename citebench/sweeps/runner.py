"""The verb `sweep`."""

import pickle
from collections.abc import Iterable
from concurrent.futures import CancelledError, as_completed
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from citebench._support.files import require_writable
from citebench._support.processes import cores
from citebench._support.progress import log
from citebench.data.datasets import Dataset, open_dataset
from citebench.errors import CitebenchError, blame
from citebench.registry import find, registry
from citebench.runs import Result
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import check_request, describe, open_task, task_type
from citebench.sweeps.job import Job
from citebench.sweeps.pools import Submit, dask_pool, local_pool
from citebench.sweeps.suite import Cell, read_suite
from citebench.tasks import Options


@dataclass
class Summary:
    """The results that were made and those that were `current`; the cause of each failure; what a dry run would do."""

    ran: list[Result] = field(default_factory=list)
    current: list[Result] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)


def sweep(
    suite: str | Path = "leaderboards/suite.toml",
    *,
    jobs: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    dry_run: bool = False,
) -> Summary:
    """Do every run of a suite whose result is not current. A run that fails does not stop the others.

    Each run has `threads` threads: by default its share of the cores, or 1 on a cluster.
    """
    check_request(0, device)
    if min(jobs, 1 if threads is None else threads) < 1:
        raise CitebenchError("--jobs and --threads must be at least 1.")
    if scheduler and jobs > 1:
        raise CitebenchError(
            "Give --jobs or --scheduler, not both: a cluster's workers decide how many runs they take."
        )
    definition, cells = read_suite(Path(suite))
    folder = Path(out or (Path(suite).parent / definition.out if definition.out else "results"))
    require_writable(folder, "results")
    if (fitting := max(1, cores() // (threads or 1))) < jobs:
        log.info("There are cores for %d runs at a time, not %d.", fitting, jobs)
        jobs = fitting
    pool = (
        dask_pool(scheduler, threads or 1)
        if scheduler
        else local_pool(jobs, threads or cores() // jobs)
    )
    with nullcontext() if dry_run else pool as submit:
        return _Sweep(folder, device, submit).run(cells)


@dataclass(frozen=True)
class _Wish:
    cell: Cell
    settings: dict[str, Any]
    seed: int
    options: Options
    trials: int | None = None

    def __str__(self) -> str:
        cell, options = (
            self.cell,
            {
                name: value
                for name, value in vars(self.options).items()
                if value != getattr(Options, name)
            },
        )
        details = "".join(f", {name}={value}" for name, value in (self.settings | options).items())
        variant = f" ({cell.variant})" if cell.variant else ""
        return f"{cell.model}{variant} on {cell.task}, {cell.data}{details}, seed {self.seed}"


class _Sweep:
    def __init__(self, folder: Path, device: str, submit: Submit | None) -> None:
        self._folder, self._device, self._submit = folder, device, submit
        self._summary, self._results = Summary(), dict[Path, Result | None]()
        self._dataset, self._pickled, self._outline = (
            cache(self._open),
            cache(self._pickle),
            cache(self._describe),
        )

    def run(self, cells: list[Cell]) -> Summary:
        """First every trial on validation, with the first seed. Then only the winners meet the test."""
        grids = [
            [
                _Wish(cell, each, cell.seeds[0], replace(cell.options, split="valid"))
                for each in cell.candidates
                if cell.tuned
            ]
            for cell in cells
        ]
        trials = iter(self._fulfil([wish for grid in grids for wish in grid]))
        wishes = []
        for cell, grid in zip(cells, grids, strict=True):
            scored = [(result.loss, wish.settings) for wish in grid if (result := next(trials))]
            if len(scored) < len(
                grid
            ):  # another winner may yet turn up, and would be a second look at the test
                continue
            winner = min(scored, key=lambda pair: pair[0])[1] if cell.tuned else cell.candidates[0]
            wishes += [
                _Wish(cell, winner, seed, cell.options, len(scored) or None) for seed in cell.seeds
            ]
        self._fulfil(wishes)
        return self._summary

    def _fulfil(self, wishes: Iterable[_Wish]) -> list[Result | None]:
        """Each wish's result, or None if it failed."""
        paths: list[Path | None] = []
        running = {}
        for wish in wishes:
            try:
                with blame("Planning it failed"):
                    job = self._plan(wish)
                    paths.append(path := job.planned.path_in(self._folder))
            except CitebenchError as error:
                paths.append(None)
                self._fail(wish, str(error))
                continue
            if path in self._results:
                continue
            self._results[path] = stored = _stored(path, job.digits)
            if stored:
                self._summary.current.append(stored)
            elif self._submit is None:
                self._summary.pending.append(str(wish))
            else:
                running[self._submit(job, self._pickled(wish.cell.task, wish.cell.data))] = (
                    wish,
                    path,
                )
        total = len(running)
        for number, future in enumerate(as_completed(running), 1):
            wish, path = running.pop(future)
            lost = (
                CancelledError("the scheduler was lost")
                if future.cancelled()
                else future.exception()
            )
            outcome = f"{type(lost).__name__}: {lost}" if lost else future.result()
            if isinstance(outcome, str):
                self._fail(wish, outcome)
                continue
            self._results[path] = result = outcome[0].store(self._folder, outcome[1])
            self._summary.ran.append(result)
            log.info(
                "[%d/%d] %s: done in %.1f s", number, total, wish, sum(result.seconds.values())
            )
        return [self._results[path] if path else None for path in paths]

    def _fail(self, wish: _Wish, cause: str) -> None:
        log.warning("Failed: %s. %s", wish, cause)
        self._summary.failed[str(wish)] = cause

    def _plan(self, wish: _Wish) -> Job:
        cell = wish.cell
        if cell.tuned and task_type(cell.task).ranked_by is None:
            raise CitebenchError(
                "This task has no metric to choose by, so no grid. Name the settings as variants."
            )
        choice = ConfiguredModel.of(cell.task, cell.model, wish.settings)
        planned = self._outline(cell.task, cell.data, wish.options).with_fields(
            model=choice.name,
            seed=wish.seed,
            variant=cell.variant,
            trials=wish.trials,
            **choice.describe(),
        )
        return Job(
            planned,
            cell.model,
            wish.settings,
            wish.options,
            self._device,
            cell.digits,
            choice.named_files(),
        )

    def _open(self, holds: str, data: str) -> Dataset[Any] | CitebenchError:
        """A fault is kept too, so that a download is not tried again for every run."""
        try:
            return open_dataset(data, holds=holds)
        except CitebenchError as error:
            return error

    def _data_for(self, task: str, data: str) -> Dataset[Any]:
        if isinstance(
            found := self._dataset(find("task", task, registry().tasks).holds, data), CitebenchError
        ):
            raise found
        return found

    def _pickle(self, task: str, data: str) -> bytes:
        return pickle.dumps(self._data_for(task, data))

    def _describe(self, task: str, data: str, options: Options) -> Result:
        return describe(task, open_task(task, self._data_for(task, data), options), "")


def _stored(path: Path, digits: int | None) -> Result | None:
    """The result at a path, if it is whole, and not rounded otherwise than wanted."""
    with suppress(CitebenchError, OSError):
        (result := Result.load(path)).table()
        return result if result.digits in {None, digits} else None
    return None
