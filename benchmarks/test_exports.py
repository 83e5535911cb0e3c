"""Imports of Web of Science's plain text, with 40 references to a record, in files of 1,000."""

import json

import pytest

from benchmarks.commands import CITEBENCH, run_measured
from tests.data.formats.vendors import exports

RECORDS_IN_A_FILE = 1000


@pytest.mark.parametrize("records", [50_000, pytest.param(500_000, marks=pytest.mark.scale)])
def test_import_of_web_of_science(benchmark, tmp_path, records):
    """The whole command. Memory is the peak of the sum over all its processes."""
    papers = exports.invent(0, records, inside=10, outside=30)
    folder = tmp_path / "savedrecs"
    folder.mkdir()
    for start in range(0, records, RECORDS_IN_A_FILE):
        text = exports.wos_plain(papers[start : start + RECORDS_IN_A_FILE])
        (folder / f"{start}.txt").write_text(text, encoding="utf-8")
    command = [*CITEBENCH, "data", "import", "large", "--json", folder]
    output, megabytes = benchmark.pedantic(lambda: run_measured(command))
    benchmark.extra_info["peak_memory_mb"] = megabytes
    assert json.loads(output)["citations"] == len(exports.links(papers))
