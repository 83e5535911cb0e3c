import errno
import hashlib
import os
import socket
import sys
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

import citebench
from citebench import CitebenchError, DatasetSpec, RemoteFile
from citebench.data.datasets import download, manifest
from tests.data.sources import opened, write

FILES = {"papers.csv": b"id,year\na,2000\nb,2001\n", "citations.csv": b"citing,cited\nb,a\n"}
COMMIT = "0123456789" * 4
ARCHIVE = f"/owner/repo/archive/{COMMIT}.zip"


class Host:
    """Serves FILES and an `archive` of them, after first acting out each of its `faults`."""

    def __init__(self, serve):
        self.faults = []
        self.paths = []
        self.headers = {}
        self.archive = dict(FILES)
        self.url = serve(self.answer)

    def answer(self, path):
        self.paths.append(path)
        fault = self.faults.pop(0) if self.faults else 200
        body = self._zipped() if path == ARCHIVE else FILES[path.rpartition("/")[2]]
        if fault == "cut off":
            return 200, {"Content-Length": len(body)}, body[:5]
        if fault == "changed":
            return 200, {}, body.upper()
        return fault, self.headers, body

    def _zipped(self):
        content = BytesIO()
        with ZipFile(content, "w") as archive:
            for name, body in (self.archive | {"other.txt": b"not wanted"}).items():
                archive.writestr(f"repo-{COMMIT}/data/{name}", body)
        return content.getvalue()


@pytest.fixture(autouse=True)
def server(serve, register, monkeypatch):
    host = Host(serve)

    def listed():
        return [
            RemoteFile(
                name,
                f"{host.url}/owner/repo/{COMMIT}/data/{name}",
                ["sha256:0", f"sha256:{hashlib.sha256(body).hexdigest()}"],
            )
            for name, body in FILES.items()
        ]

    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(download, "RAW_HOST", host.url)
    monkeypatch.setattr(download, "ARCHIVE_HOST", host.url)
    monkeypatch.setitem(sys.modules, "remote_plugin", SimpleNamespace(listed=listed))
    spec = DatasetSpec("remote", "remote_plugin:listed", format="csv", last_full_year=2001)
    register("datasets", spec)
    return host


@pytest.fixture
def waits(monkeypatch):
    """The pauses after a 429, which take no time. Requests come one by one."""
    seconds = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=seconds.append))
    monkeypatch.setattr(download, "_CONNECTIONS", 1)
    return seconds


@pytest.fixture
def by_archive(monkeypatch):
    monkeypatch.setattr(download, "LEAST_FILES_FOR_ARCHIVE", len(FILES))


def cached_files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_it_downloads_once_and_retries_passing_faults(server):
    server.faults = [503, "cut off"]
    assert [opened("remote").last_full_year for _ in range(2)] == [2001, 2001]
    assert len(server.paths) == 4


@pytest.mark.parametrize(
    ("faults", "message"),
    [(["changed"], "wrong hash"), ([404], "answered 404"), ([500] * 3, "answered 500")],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, faults, message):
    server.faults = faults * len(FILES)
    with pytest.raises(CitebenchError, match=message):
        citebench.fetch("remote")
    assert cached_files(tmp_path) == []
    assert len(faults) <= len(server.paths) <= len(faults) * len(FILES)


def test_no_network_is_one_message(server, cli, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        done = cli("data fetch remote")
    assert done.code == 2
    assert "the server could not be reached" in done.err
    assert cached_files(tmp_path) == []


def test_a_full_disk_is_one_message(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("requests.Response.iter_content", fail)
    with pytest.raises(CitebenchError, match="no room on the disk"):
        citebench.fetch("remote")
    assert cached_files(tmp_path) == []


def test_a_limit_of_half_an_hour_is_waited_out(server, waits):
    server.faults = [200] + [429] * 9
    assert len(opened("remote")) == 2
    assert waits == [2, 5, 15, 30, 60, 120, 300, 600, 600]


def test_a_longer_pause_that_the_server_asks_for_is_kept(server, waits):
    server.faults = [200, 429]
    server.headers = {"Retry-After": 900}
    citebench.fetch("remote")
    assert waits == [900]


def test_after_a_lasting_limit_the_next_command_goes_on(server, waits):
    server.faults = [200] + [429] * 11
    with pytest.raises(CitebenchError, match="the same command goes on"):
        citebench.fetch("remote")
    assert sum(waits) > 30 * 60
    server.paths.clear()
    citebench.fetch("remote")
    assert server.paths == [f"/owner/repo/{COMMIT}/data/citations.csv"]


def test_many_files_of_one_commit_take_one_request(server, by_archive, tmp_path):
    citebench.fetch("remote")
    assert server.paths == [ARCHIVE]
    folder = tmp_path / "cache/downloads/remote"
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES


def test_a_file_that_differs_in_the_archive_comes_singly(server, by_archive):
    server.archive["papers.csv"] = b"other"
    assert len(opened("remote")) == 2
    assert server.paths == [ARCHIVE, f"/owner/repo/{COMMIT}/data/papers.csv"]


@pytest.mark.parametrize("fault", [404, "changed"])
def test_without_a_usable_archive_all_come_singly(server, by_archive, fault):
    server.faults = [fault]
    assert len(opened("remote")) == 2
    assert len(server.paths) == 3


def test_pst_comes_as_one_archive(monkeypatch):
    monkeypatch.setattr(download, "RAW_HOST", "https://raw.githubusercontent.com")
    archives = download._archives(manifest.pst())
    assert [len(files) for files in archives.values()] == [1579]


@pytest.mark.parametrize("verb", [citebench.fetch, citebench.open_dataset])
def test_truncated_parsed_data_is_made_again(server, verb):
    parsed = citebench.fetch("remote")
    parsed.write_bytes(parsed.read_bytes()[:-50])
    verb("remote")
    assert len(opened(parsed)) == 2
    assert len(server.paths) == 2


def test_fetch_mends_a_truncated_download(tmp_path):
    citebench.fetch("remote")
    papers = tmp_path / "cache/downloads/remote/papers.csv"
    papers.write_bytes(b"id,")
    citebench.fetch("remote")
    assert papers.read_bytes() == FILES["papers.csv"]


def test_the_mirror_is_checked_the_same_way_and_never_bypassed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEBENCH_MIRROR", str(tmp_path))
    with pytest.raises(CitebenchError, match="there is no file"):
        citebench.fetch("remote")
    write("remote/papers.csv", "id,year\n")
    with pytest.raises(CitebenchError, match="wrong hash"):
        citebench.fetch("remote")
    for name, body in FILES.items():
        write(f"remote/{name}", body)
    assert len(opened("remote")) == 2
    assert server.paths == []


def test_git_blob_hashes(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEBENCH_MIRROR", str(tmp_path))
    write("hello", "hello\n")
    from_git_hash_object = "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"
    download.fetch_files([RemoteFile("hello", "", [from_git_hash_object])], tmp_path / "out", ".")
    assert (tmp_path / "out/hello").read_bytes() == b"hello\n"
