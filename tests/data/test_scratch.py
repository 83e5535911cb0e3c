import subprocess
import sys

import pytest

from citebench.data.scratch import scratch_folder

KILLED = """
import os, pathlib
from citebench.data.scratch import scratch_folder
with scratch_folder(pathlib.Path("parent")) as folder:
    (folder / "half").touch()
    os._exit(9)
"""


def test_a_killed_process_leaves_its_folder_only_until_the_next(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED], check=False).returncode == 9
    parent = tmp_path / "parent"
    assert len(list(parent.glob("*/half"))) == 1
    with scratch_folder(parent):
        pass
    assert list(parent.iterdir()) == []


def test_a_folder_in_use_and_a_users_own_stay(tmp_path):
    (tmp_path / ".mine").mkdir()
    with scratch_folder(tmp_path) as first:
        with scratch_folder(tmp_path):
            pass
        assert first.is_dir()
    assert [path.name for path in tmp_path.iterdir()] == [".mine"]


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), scratch_folder(tmp_path):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
