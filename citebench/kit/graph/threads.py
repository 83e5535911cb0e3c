"""Divides a compiled kernel's rows among as many threads as torch uses."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch

from citebench.data.corpus import Ints

# With fewer numbers to read than this, to wake other threads takes longer than the work.
_NUMBERS_FOR_THREADS = 1_000_000


def in_ranges(
    run: Callable[[int, int, int], None], rows: int, numbers: int, ptr: Ints | None = None
) -> None:
    """Call `run` with the number, start and stop of each of some ranges that cover so many `rows`.

    The whole work reads so many `numbers`. The ranges have about as many rows each or, given the
    `ptr` of edges, as many edges.
    """
    threads = torch.get_num_threads()
    if threads == 1 or numbers < _NUMBERS_FOR_THREADS:
        run(0, 0, rows)
        return
    shares = np.arange(threads) / threads
    starts = shares * rows if ptr is None else np.searchsorted(ptr, shares * ptr[-1])
    bounds = [*starts.astype(int).tolist(), rows]
    first, *others = ((number, *ends) for number, ends in enumerate(pairwise(bounds)))
    elsewhere = [_pool(threads - 1, os.getpid()).submit(run, *each) for each in others]
    run(*first)
    for future in elsewhere:
        future.result()


@lru_cache(1)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no thread, so each `process` has its own pool."""
    return ThreadPoolExecutor(threads)
