"""Calls functions in child processes, each with a fixed number of threads.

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
from typing import Any, TypeVar

from citebench.errors import CitebenchError, blame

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


def cores() -> int:
    """The cores that this process may use, which under a scheduler are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    """Starts a child for each call that runs at the same time, and keeps it for the next."""

    def __init__(self, threads: int) -> None:
        self._threads, self._lock, self._closed = threads, threading.Lock(), False
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        atexit.register(self.close)

    def call(self, function: Callable[[Item], Answer], item: Item) -> Answer:
        """`function(item)`. Whatever goes wrong there, even a crash, is a `CitebenchError` here."""
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._start()
        assert child.stdin and child.stdout
        try:
            call = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
            child.stdin.writelines([len(call).to_bytes(8), call])
            child.stdin.flush()
            answer = pickle.load(child.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            child.kill()  # it may be alive, and have garbled its answer
            raise CitebenchError(
                f"Its process died with exit code {child.wait()}. Did memory run out?"
            ) from None
        self._idle.put(child)
        if isinstance(answer, CitebenchError):
            raise answer
        return answer

    def close(self) -> None:
        """End all children, busy or not."""
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
        for child in self._started:
            child.kill()
            with suppress(OSError), child:
                pass

    def _start(self) -> "subprocess.Popen[bytes]":
        limits = dict.fromkeys(_THREAD_VARIABLES, str(self._threads))
        environment = os.environ | limits | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [
            sys.executable,
            "-P",
            "-c",
            "from citebench._support.processes import serve; serve()",
        ]
        with self._lock:
            if self._closed:
                raise CitebenchError("It was stopped before it began.")
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                pipesize=1 << 20,
            )
            self._started.append(child)
        return child


def map_in_workers(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """`map` over the cores, reading only a few items ahead. One or two items are not worth a process."""
    items, workers = iter(items), min(cores(), _MOST_READERS)
    first = list(islice(items, 3))
    if len(first) < 3 or workers == 1:
        yield from map(function, chain(first, items))
        return
    children, waiting = WorkerPool(1), deque[Future[Answer]]()
    with ThreadPoolExecutor(workers) as callers:
        try:
            for item in chain(first, items):
                waiting.append(callers.submit(children.call, function, item))
                if len(waiting) > workers + 1:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            callers.shutdown(wait=False, cancel_futures=True)
            children.close()


def serve() -> None:
    """A child's loop. It ends as soon as its parent does, even in the middle of a call."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a function prints or reads must not mix with the calls.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    logging.basicConfig(format="%(message)s")
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while size := requests.read(8):
            calls.put(requests.read(int.from_bytes(size)))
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
    os._exit(130)
