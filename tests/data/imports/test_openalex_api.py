"""The downloader, against a server on this machine that behaves as OpenAlex's documentation says."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

import citebench
from citebench.data.imports import openalex_api
from tests.data.imports.test_import import work

WORKS = [
    work(number, 2010 + number % 9, [number // 2], counts=[(2020, 1)]) for number in range(1, 251)
]
KEY = "a-secret-key"
COMMAND = "data import mine --format openalex --filter title.search:a&b"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    state = SimpleNamespace(queries=[], faults=[], budget=100)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.queries.append(query := dict(parse_qsl(urlsplit(self.path).query)))
            status = (
                state.faults.pop(0)
                if state.faults
                else 401
                if query.get("api_key") != KEY
                else 200
                if state.budget
                else 429
            )
            state.budget -= status == 200
            start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("at+"))
            results = WORKS[start : start + int(query["per_page"])]
            page = {
                "meta": {
                    "count": len(WORKS),
                    "next_cursor": f"at+{start + len(results)}" if results else None,
                },
                "results": results,
            }
            self.send_response(status)
            self.send_header("X-RateLimit-Remaining", str(state.budget))
            self.send_header("X-RateLimit-Reset", "7200")
            self.end_headers()
            self.wfile.write(
                json.dumps(page if status == 200 else {"message": f"No good: {self.path}"}).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CITEBENCH_OPENALEX_URL", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("OPENALEX_API_KEY", KEY)
        monkeypatch.setattr(openalex_api, "RETRY_PAUSES", (0, 0, 0))
        yield state
        httpd.shutdown()


def test_it_follows_the_cursor_and_backs_off(server, cli, tmp_path):
    server.faults = [429, 503, 403]
    assert cli(COMMAND).code == 0
    assert [query["cursor"] for query in server.queries] == ["*"] * 4 + [
        "at+100",
        "at+200",
        "at+250",
    ]
    assert {(query["filter"], query["per_page"]) for query in server.queries} == {
        ("title.search:a&b", "100")
    }
    assert (citebench.info("mine")["papers"], citebench.info("mine")["citations"]) == (250, 249)
    assert [path.name for path in (tmp_path / "cache/imported").iterdir()] == ["mine.corpus"]


@pytest.mark.parametrize("budget", [0, 2])
def test_it_stops_when_the_budget_is_spent_and_resumes(server, cli, budget):
    server.budget = budget
    done = cli(COMMAND)
    assert (done.code, len(server.queries), "renewed in 2.0 hours" in done.err) == (
        2,
        max(1, budget),
        True,
    )
    server.budget = 100
    assert cli(COMMAND).code == 0
    assert (server.budget, citebench.info("mine")["papers"]) == (100 - (4 - budget), 250)


def test_another_filter_starts_afresh(server, cli):
    server.budget = 1
    cli(COMMAND)
    server.budget = 100
    cli(COMMAND + "c")
    assert server.queries[1]["cursor"] == "*"


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([400], "Check --filter"),
        ([401], "Check OPENALEX_API_KEY"),
        ([500] * 4, "goes on from there"),
    ],
)
def test_no_fault_shows_the_key(server, cli, faults, message):
    server.faults = list(faults)
    done = cli(COMMAND)
    assert (done.code, message in done.err, KEY in done.out + done.err, len(server.queries)) == (
        2,
        True,
        False,
        len(faults),
    )
