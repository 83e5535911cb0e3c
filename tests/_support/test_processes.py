import os
import sys

import pytest

from citebench import CitebenchError
from citebench._support.processes import WorkerPool, map_in_workers


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sizes its pipes")
def test_workers_start_for_a_user_who_may_not_widen_a_pipe(monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr("fcntl.fcntl", refuse)
    monkeypatch.setattr("citebench._support.processes.cores", lambda: 2)
    assert list(map_in_workers(abs, range(0, -9, -1))) == [*range(9)]


def test_a_pool_outlives_a_crash():
    workers = WorkerPool(threads=1)
    with pytest.raises(CitebenchError, match="exit code 9"):
        workers.call(os._exit, 9)
    assert workers.call(abs, -1) == 1
    workers.close()
