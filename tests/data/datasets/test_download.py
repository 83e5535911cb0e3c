import hashlib
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import citebench
from citebench import CitebenchError, DatasetSpec, RemoteFile
from citebench.data.datasets import download

FILES = {"papers.csv": b"id,year\na,2000\nb,2001\n", "citations.csv": b"citing,cited\nb,a\n"}


@pytest.fixture
def server():
    """Serves FILES on this machine, after first acting out each of its `faults`."""
    state = SimpleNamespace(faults=[], requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            fault, body = state.faults.pop(0) if state.faults else None, FILES[self.path[1:]]
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"cut off": body[:5], "changed": body.upper()}.get(fault, body))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        yield state
        httpd.shutdown()


@pytest.fixture(autouse=True)
def remote(server, register, monkeypatch):
    def listed():
        return [
            RemoteFile(
                name,
                f"{server.url}/{name}",
                ["sha256:0", f"sha256:{hashlib.sha256(body).hexdigest()}"],
            )
            for name, body in FILES.items()
        ]

    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    monkeypatch.setitem(sys.modules, "remote_plugin", SimpleNamespace(listed=listed))
    register(
        "datasets", DatasetSpec("remote", "remote_plugin:listed", format="csv", last_full_year=2001)
    )


def cached_files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_it_downloads_once_and_retries_passing_faults(server):
    server.faults = [503, "cut off"]
    assert [citebench.info("remote")["last_full_year"] for _ in range(2)] == [2001, 2001]
    assert server.requests == 4


@pytest.mark.parametrize(
    ("faults", "message"),
    [(["changed"], "wrong hash"), ([404], "answered 404"), ([500] * 3, "answered 500")],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, faults, message):
    server.faults = faults * len(FILES)
    with pytest.raises(CitebenchError, match=message):
        citebench.fetch("remote")
    assert cached_files(tmp_path) == []
    assert len(faults) <= server.requests <= len(faults) * len(FILES)


def test_no_network_is_one_message(server, cli, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        done = cli("data fetch remote")
    assert (done.code, cached_files(tmp_path)) == (2, [])
    assert "the server could not be reached" in done.err


def test_the_mirror_is_checked_the_same_way_and_never_bypassed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEBENCH_MIRROR", str(tmp_path))
    (tmp_path / "remote").mkdir()
    with pytest.raises(CitebenchError, match="there is no file"):
        citebench.fetch("remote")
    (tmp_path / "remote/papers.csv").write_text("id,year\n")
    with pytest.raises(CitebenchError, match="wrong hash"):
        citebench.fetch("remote")
    for name, body in FILES.items():
        (tmp_path / "remote" / name).write_bytes(body)
    assert (citebench.info("remote")["papers"], server.requests) == (2, 0)


def test_git_blob_hashes(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEBENCH_MIRROR", str(tmp_path))
    (tmp_path / "hello").write_bytes(b"hello\n")
    file = RemoteFile(
        "hello", "", ["git-blob:ce013625030ba8dba906f756967f9e9ca394464a"]
    )  # from git hash-object
    download.fetch_files([file], tmp_path / "out", ".")
    assert (tmp_path / "out/hello").read_bytes() == b"hello\n"
