"""Runs the command line in a process of its own, and measures its memory."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

CITEBENCH = [sys.executable, "-m", "citebench"]


def run_measured(command):
    """The output of a `command`, and the peak of the memory of all its processes, in MB."""
    process = psutil.Popen(command, stdout=subprocess.PIPE)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.1)
    return process.stdout.read(), peak >> 20
