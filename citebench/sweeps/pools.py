"""Where jobs run. Either way, results come back to the one process that stores them."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from citebench._support.processes import WorkerPool
from citebench._support.progress import log
from citebench.errors import CitebenchError
from citebench.sweeps.job import Job, Outcome, perform, perform_on_node

# Takes a job and the pickled function that gives its data set.
Submit = Callable[[Job, bytes], Future[Outcome]]
_CONNECT_SECONDS = 10


@contextmanager
def local_pool(jobs: int, threads: int) -> Iterator[Submit]:
    """Runs that many `jobs` at a time on this machine, each with that many `threads`."""
    workers = WorkerPool(threads)
    with ThreadPoolExecutor(jobs) as callers:
        try:
            yield lambda job, opener: callers.submit(perform, workers, job, opener)
        finally:
            callers.shutdown(wait=False, cancel_futures=True)
            workers.close()


@contextmanager
def dask_pool(address: str, threads: int) -> Iterator[Submit]:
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

        yield lambda job, opener: executor.submit(
            perform_on_node, job, shipped(opener), shipped(job.pack()), threads
        )
