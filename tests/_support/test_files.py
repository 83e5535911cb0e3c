import subprocess
import sys
from pathlib import Path

import pytest

from citebench._support.files import atomic, user_path


def test_the_home_folder_is_expanded(home):
    assert user_path("~/a") == home / "a"


def test_it_is_expanded_only_once(home):
    assert user_path(user_path("./~/a")) == Path.cwd() / "~" / "a"


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    Path("a").write_text("old")
    with pytest.raises(RuntimeError), atomic(Path("a")) as scratch:
        scratch.write_text("new")
        raise RuntimeError
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a": "old"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_full_disk_is_one_message_and_leaves_no_file():
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000));"
        "sys.argv[1:] = 'run --task impact --model persistence'.split(); import citebench.__main__"
    )
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: There is no room on the disk to write results")
    assert [path for path in Path("results").rglob("*") if path.is_file()] == []
