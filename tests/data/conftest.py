import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.data.sources import WAYS_IN


@pytest.fixture(params=WAYS_IN)
def way_in(request):
    """Builds a corpus from tables: in turn from frames, from a folder, and by an import."""
    return WAYS_IN[request.param]


@pytest.fixture
def serve():
    """Serves the status, headers and body of `answer(path)` on this machine. Gives the URL."""

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self.path)
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = running.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        running.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    with ExitStack() as running:
        yield start
