import sys
from pathlib import Path

import pytest

from citebench.data.datasets import is_input
from tests.data.sources import write


@pytest.mark.parametrize(
    ("holds", "name", "expected"),
    [
        ("corpus", "papers.csv", True),
        ("corpus", "Counts.parquet", True),
        ("corpus", "forecast.csv", False),
        ("corpus", "papers.html", False),
        ("corpus", "old/papers.csv", False),
        ("documents", "deep/paper.tei.xml", True),
        ("documents", "sources.csv", False),
        ("sentiments", "clusters.csv", True),
        ("sentiments", "report.html", True),
        ("sentiments", "clusters.json", False),
    ],
)
def test_what_a_folders_reader_would_take(holds, name, expected):
    write("folder/papers.csv", "")
    assert is_input(Path("folder", name), "folder", holds) == expected


def test_a_file_by_any_path(tmp_path):
    write("works.csv", "")
    assert is_input(tmp_path / "works.csv", "./works.csv")
    assert not is_input(tmp_path / "other.csv", "./works.csv")


def test_an_imported_name(tmp_path):
    write("cache/imported/mine.corpus", "")
    assert is_input(tmp_path / "cache/imported/mine.corpus", "mine")


def test_a_registered_name_is_not_the_folder_of_that_name(tmp_path):
    write("vispub/papers.csv", "")
    assert not is_input(tmp_path / "vispub/papers.csv", "vispub")
    assert is_input(tmp_path / "cache/downloads/vispub/results/some.csv", "vispub")


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_the_target_of_a_link_in_the_folder(tmp_path):
    write("elsewhere.csv", "")
    Path("folder").mkdir()
    Path("folder/papers.csv").symlink_to(tmp_path / "elsewhere.csv")
    assert is_input(Path("elsewhere.csv"), "folder")
