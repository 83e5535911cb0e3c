"""Calls functions in worker processes, each with a fixed number of threads.

`multiprocessing` would not do: it cannot be used in a Dask worker, runs a caller's unguarded script
again, and fails every waiting call when one process dies.
"""

import atexit
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any, TypeVar

from citebench.errors import INTERRUPTED, CitebenchError, blame

Item = TypeVar("Item")
Answer = TypeVar("Answer")
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)
_MOST_READERS = 4
_FEWEST_ITEMS_FOR_WORKERS = 3
_WIDE_PIPE_BYTES = 1 << 20
_BYTES_OF_A_LENGTH = 8
_STDIN, _STDOUT, _STDERR = 0, 1, 2


def cores() -> int:
    """The cores that this process may use. Under a scheduler they are fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    """Starts a process for each call that runs at the same time, and keeps it for the next.

    Each has that many `threads`. `wide_pipes` move large items faster, but a user's allowance of
    them is small, so they are for pools of a few workers.
    """

    def __init__(self, threads: int, *, wide_pipes: bool = False) -> None:
        self._threads = threads
        self._wide_pipes = wide_pipes
        self._lock = threading.Lock()
        self._closed = False
        self._started: list[subprocess.Popen[bytes]] = []
        # The worker that has just answered is asked next, and so what it keeps is used again.
        self._idle: queue.LifoQueue[subprocess.Popen[bytes]] = queue.LifoQueue()
        atexit.register(self.close)

    def call(self, function: Callable[[Item], Answer], item: Item) -> Answer:
        """Apply a `function` to an `item`. Any fault there, even a crash, is a `CitebenchError`."""
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self._start()
        assert worker.stdin and worker.stdout
        try:
            call = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
            worker.stdin.writelines([len(call).to_bytes(_BYTES_OF_A_LENGTH), call])
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            worker.kill()  # it may be alive, and have garbled its answer
            raise CitebenchError(
                f"Its process died with exit code {worker.wait()}. Did memory run out?"
            ) from None
        self._idle.put(worker)
        if isinstance(answer, CitebenchError):
            raise answer
        return answer

    def close(self) -> None:
        """End all workers, busy or not."""
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.kill()
            with suppress(OSError), worker:  # which closes its pipes, and waits for it
                pass

    def _start(self) -> "subprocess.Popen[bytes]":
        limits = dict.fromkeys(_THREAD_VARIABLES, str(self._threads))
        environment = os.environ | limits | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        with self._lock:
            if self._closed:
                raise CitebenchError("It was stopped before it began.")
            worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )
            self._started.append(worker)
        if self._wide_pipes:
            assert worker.stdin and worker.stdout
            _widen(worker.stdin)
            _widen(worker.stdout)
        return worker


def _widen(pipe: IO[bytes]) -> None:
    if sys.platform == "linux":
        import fcntl

        # pipe(7): past `pipe-user-pages-soft`, only root may enlarge a pipe.
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _WIDE_PIPE_BYTES)


def map_in_workers(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Map a `function` over `items` on several cores, in order, reading only a few items ahead."""
    items = iter(items)
    first = list(islice(items, _FEWEST_ITEMS_FOR_WORKERS))
    count = min(cores(), _MOST_READERS)
    if len(first) < _FEWEST_ITEMS_FOR_WORKERS or count == 1:
        yield from map(function, chain(first, items))
        return
    workers = WorkerPool(threads=1, wide_pipes=True)
    waiting: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(count) as callers:
        try:
            for item in chain(first, items):
                waiting.append(callers.submit(workers.call, function, item))
                if len(waiting) > count + 1:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            callers.shutdown(wait=False, cancel_futures=True)
            workers.close()


def serve() -> None:
    """A worker's loop. It ends as soon as its parent does, even in the middle of a call."""
    requests = os.fdopen(os.dup(_STDIN), "rb")
    answers = os.fdopen(os.dup(_STDOUT), "wb")
    # What a function prints or reads must not mix with the calls.
    os.dup2(_STDERR, _STDOUT)
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    logging.basicConfig(format="%(message)s")
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while length := requests.read(_BYTES_OF_A_LENGTH):
            calls.put(requests.read(int.from_bytes(length)))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    answer: Any
    with suppress(KeyboardInterrupt):
        while True:
            try:
                with blame("It failed"):
                    function, item = pickle.loads(calls.get())
                    answer = function(item)
            except CitebenchError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(INTERRUPTED)
