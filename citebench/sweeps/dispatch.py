"""Hands jobs to the workers in order of rank, and their outcomes to whoever waits for them."""

import heapq
import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import count

from citebench._support.progress import log
from citebench.errors import CitebenchError
from citebench.sweeps.job import Job, Outcome, perform_here
from citebench.sweeps.planning import Planner, WantedRun
from citebench.sweeps.pools import Pool


@dataclass(frozen=True, order=True)
class _Waiting:
    """A worker keeps one data set, so within a rank the runs on each are done together."""

    rank: int
    data: str
    arrival: int
    wanted: WantedRun = field(compare=False)
    job: Job = field(compare=False)
    receive: Callable[[Outcome], None] = field(compare=False)


class Dispatcher:
    """Does the jobs of a `planner` in a `pool`, and starts none after so many `seconds`.

    Without a pool it starts none at all.
    """

    def __init__(self, planner: Planner, pool: Pool | None, seconds: float = math.inf) -> None:
        self._planner = planner
        self._pool = pool
        self._deadline = time.monotonic() + seconds
        self._arrivals = count()
        self._waiting: list[_Waiting] = []
        self._running: dict[Future[Outcome], _Waiting] = {}
        self._ended = 0

    def add(
        self, rank: int, wanted: WantedRun, job: Job, receive: Callable[[Outcome], None]
    ) -> None:
        """Queue the `job` of a `wanted` run. The lowest `rank` starts first.

        `receive` is called with the outcome, and may add further jobs.
        """
        waiting = _Waiting(rank, wanted.data_name, next(self._arrivals), wanted, job, receive)
        heapq.heappush(self._waiting, waiting)

    def finish(self) -> list[WantedRun]:
        """Do the jobs. Returns the runs that it was too late to start."""
        self._start_more()
        while self._running:
            ended = wait(self._running, return_when=FIRST_COMPLETED).done
            for future in sorted(ended, key=self._running.__getitem__):
                self._deliver(self._running.pop(future), _outcome_of(future))
            self._start_more()
        return [waiting.wanted for waiting in sorted(self._waiting)]

    def _start_more(self) -> None:
        while self._pool and self._waiting and time.monotonic() < self._deadline:
            if len(self._running) == self._pool.capacity:
                return
            waiting = heapq.heappop(self._waiting)
            wanted, job = waiting.wanted, waiting.job
            if isinstance(job.model, str):
                self._running[self._pool.submit(job, self._planner.opener(wanted))] = waiting
            else:
                self._deliver(waiting, perform_here(job, self._planner.dataset(wanted)))

    def _deliver(self, waiting: _Waiting, outcome: Outcome) -> None:
        self._ended += 1
        known = self._ended + len(self._running) + len(self._waiting)
        if isinstance(outcome, CitebenchError):
            log.warning("Failed: %s. %s", waiting.wanted, outcome)
        else:
            seconds = outcome.seconds["fit"] + outcome.seconds["predict"]
            log.info("[%d/%d] %s: done in %.1f s", self._ended, known, waiting.wanted, seconds)
        waiting.receive(outcome)


def _outcome_of(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        return CitebenchError("The scheduler was lost.")
    if error := future.exception():
        return CitebenchError(f"{type(error).__name__}: {error}")
    return future.result()
