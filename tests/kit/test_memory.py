import os
import platform
import subprocess
import sys

import pytest

from citebench.kit import memory
from citebench.kit.devices import choose_device

# In a process of its own, since the state of a heap depends on all that ran before.
HELD_MEGABYTES = """
import psutil
from citebench.kit.memory import reusing_memory

def held():
    return psutil.Process().memory_info().rss // 2**20

before = held()
with reusing_memory():
    blocks = [b"x" * 2**20 for _ in range(200)]
    del blocks
    print(held() - before)
print(held() - before)
"""
needs_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")


def held_within_and_after(**variables):
    command = [sys.executable, "-c", HELD_MEGABYTES]
    printed = subprocess.check_output(command, env=os.environ | variables, encoding="utf-8")
    return [int(line) for line in printed.split()]


def test_choosing_a_device_caps_the_kernel_caches_that_the_user_has_not(monkeypatch):
    variables = {"LRU_CACHE_CAPACITY": "500"}
    monkeypatch.setattr(memory.os, "environ", variables)
    choose_device("cpu")
    assert variables == {"LRU_CACHE_CAPACITY": "500", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64"}


@needs_glibc
@pytest.mark.slow
def test_freed_memory_is_kept_within_and_returned_after():
    within, after = held_within_and_after()
    assert within > 180
    assert after < 20


@needs_glibc
@pytest.mark.slow
def test_an_allocator_that_the_user_has_tuned_is_left_alone():
    within, _ = held_within_and_after(MALLOC_TRIM_THRESHOLD_="100000")
    assert within < 20
