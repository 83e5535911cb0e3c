"""Keeps a network's memory flat, and spares it the cost of taking memory anew in each step."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The capacities of oneDNN's cache of kernels, and of that of ideep, through which torch calls it.
_KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")
_CACHED_KERNELS = 64

# Parameters of glibc's `mallopt`. A block above the second has a mapping of its own, and free
# memory above the first goes back to the system.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_NEVER = -1
# The limits to which glibc raises both by itself, in a process that frees large arrays.
_MMAP_BYTES = 32 * 2**20
_TRIM_BYTES = 2 * _MMAP_BYTES
_ALLOCATOR_VARIABLES = ("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_", "GLIBC_TUNABLES")


def cap_kernel_caches() -> None:
    """Bound oneDNN's caches, which else keep a kernel for each of 1,024 shapes of a product.

    torch offers only environment variables for that, and reads them at oneDNN's first use. Those
    that are already set stay as they are.
    """
    for name in _KERNEL_CACHES:
        os.environ.setdefault(name, str(_CACHED_KERNELS))


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Within it, freed memory stays with the process. At its end it goes back to the system.

    glibc would return a step's memory after each step, and the next would fault it in again, page
    by page. Other C libraries are left alone, and so is an allocator that the user has tuned.
    """
    is_tuned = any(name in os.environ for name in _ALLOCATOR_VARIABLES)
    if is_tuned or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_MMAP_THRESHOLD, _MMAP_BYTES)
    libc.mallopt(_TRIM_THRESHOLD, _NEVER)
    try:
        yield
    finally:
        libc.mallopt(_TRIM_THRESHOLD, _TRIM_BYTES)
        libc.malloc_trim(0)
