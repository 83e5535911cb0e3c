"""Where jobs run. Either way, results come back to the one process that stores them."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache

from citebench._support.processes import WorkerPool, cores
from citebench._support.progress import log
from citebench.errors import CitebenchError
from citebench.sweeps.job import Job, Outcome, perform, perform_on_node

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    """Workers.

    Attributes
    ----------
    submit
        Takes a job and the pickled function that gives its data set.
    capacity
        How many jobs they do at a time, or None if they keep a queue of their own.
    """

    submit: Callable[[Job, bytes], Future[Outcome]]
    capacity: int | None


def choose_pool(
    jobs: int, threads: int | None, scheduler: str | None
) -> AbstractContextManager[Pool]:
    """The workers that a user's `jobs`, `threads` and `scheduler` ask for."""
    if jobs < 1 or (threads is not None and threads < 1):
        raise CitebenchError("--jobs and --threads must be at least 1.")
    if scheduler and jobs > 1:
        raise CitebenchError(
            "Give --jobs or --scheduler, not both: "
            "a cluster's workers decide how many runs they take."
        )
    if scheduler:
        return _dask_pool(scheduler, threads or 1)
    if (fitting := max(1, cores() // (threads or 1))) < jobs:
        log.info("There are cores for %d runs at a time, not %d.", fitting, jobs)
        jobs = fitting
    return _local_pool(jobs, threads or cores() // jobs)


@contextmanager
def _local_pool(jobs: int, threads: int) -> Iterator[Pool]:
    """Runs that many `jobs` at a time on this machine, each with that many `threads`."""
    workers = WorkerPool(threads)
    with ThreadPoolExecutor(jobs) as callers:
        try:
            yield Pool(lambda job, opener: callers.submit(perform, workers, job, opener), jobs)
        finally:
            callers.shutdown(wait=False, cancel_futures=True)
            workers.close()


@contextmanager
def _dask_pool(address: str, threads: int) -> Iterator[Pool]:
    """Runs jobs on the Dask cluster at an `address`, each with that many `threads`."""
    try:
        from distributed import Client
    except ImportError as error:
        raise CitebenchError(
            '--scheduler needs Dask. In a clone of citebench, run: pip install ".[dask]"'
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CitebenchError(f"There is no Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            log.info("The scheduler has no worker yet. Waiting for one.")
        executor = client.get_executor(pure=False)

        @cache
        def shipped(content: bytes) -> object:
            # Unlike scattered data, a task can be made again when the worker that held it dies.
            return client.submit(bytes, content, pure=False)

        def submit(job: Job, opener: bytes) -> Future[Outcome]:
            files = shipped(job.pack())
            return executor.submit(perform_on_node, job, shipped(opener), files, threads)

        yield Pool(submit, None)
