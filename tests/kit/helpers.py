"""What several of the kit's tests set up."""

import json
import signal
import threading
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from citebench.kit import chat
from citebench.tasks import Options
from citebench.tasks.citations.impact import Impact
from citebench.testing.corpora import tangled

SECRET = "sk-not-a-real-key"


def small_task(task=Impact, **options):
    return task(tangled(0, 150), Options(**{"test_year": 2010, "horizon": 2} | options))


def rewrite_header(path, change):
    """Pass the header of a saved model through `change`."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.dumps(change(json.loads(members["model.json"])))
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@contextmanager
def chat_server(monkeypatch):
    """A server for chat completions on this machine, which lists what it has `received`.

    It gives each of its `replies` once, and then what `answer` makes of a request. A reply is a
    text, None for no completion, or a status with a message.
    """
    state = SimpleNamespace(replies=[], received=[], answer=lambda body: "1")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            key = self.headers["Authorization"]
            state.received.append(SimpleNamespace(path=self.path, key=key, body=body))
            reply = state.replies.pop(0) if state.replies else state.answer(body)
            status, content = HTTPStatus.OK, {"choices": []}
            if isinstance(reply, tuple):
                status, content = reply[0], {"error": {"message": reply[1]}}
            elif reply is not None:
                content = {"choices": [{"message": {"content": reply}}]}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("CITEBENCH_LLM_KEY", SECRET)
    monkeypatch.setattr(chat, "RETRY_PAUSES", (0,))
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{httpd.server_port}/v1"
        try:
            yield state
        finally:
            httpd.shutdown()


@contextmanager
def room_for(size):
    """Within it, no file of this process can grow beyond `size` bytes, as on a full disk."""
    resource = pytest.importorskip("resource", reason="needs POSIX limits")
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
