from pathlib import Path

import numba
import pytest
from filelock import FileLock, Timeout
from numba.core.caching import IndexDataCacheFile

from citebench._support.compiled import compiled


def double(number):
    return 2 * number


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "numba"))


def comes_from_the_cache(inlines):
    function = compiled(double, inlines)
    assert function(4) == 8
    return bool(function.stats.cache_hits)


def test_a_function_is_cached_until_the_code_that_it_inlines_changes():
    inlined = Path("inlined.py")
    inlined.write_text("first")
    assert not comes_from_the_cache(inlined)
    assert comes_from_the_cache(inlined)
    inlined.write_text("second")
    assert not comes_from_the_cache(inlined)


@pytest.mark.parametrize("step", ["load", "save"])
def test_no_one_else_can_use_the_cache_meanwhile(monkeypatch, step):
    function, refusals = compiled(double), []

    def try_the_lock(*_):
        with pytest.raises(Timeout) as refusal:
            FileLock(Path(function.stats.cache_path) / "numba.lock", timeout=0).acquire()
        refusals.append(refusal)

    monkeypatch.setattr(IndexDataCacheFile, step, try_the_lock)
    function(4)
    assert len(refusals) == 1
