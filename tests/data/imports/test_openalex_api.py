"""The downloader, against a server on this machine that follows OpenAlex's documentation."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from citebench.data.imports import openalex_api
from tests.data.sources import opened, work

WORKS = [
    work(number, 2010 + number // 28, [number // 2], counts=[(2020, 1)]) for number in range(1, 251)
]
KEY = "a-secret-key"
COMMAND = "data import mine --format openalex --filter title.search:a&b"


class OpenAlex:
    """Answers with each of its `faults`, and then with pages while the key has requests left."""

    def __init__(self):
        self.queries = []
        self.faults = []
        self.budget = 100
        self.prepaid = 0

    def answer(self, path):
        query = dict(parse_qsl(urlsplit(path).query))
        self.queries.append(query)
        status = self._status(query)
        headers = {
            "X-RateLimit-Remaining": self.budget,
            "X-RateLimit-Onetime-Remaining": self.prepaid,
            "X-RateLimit-Reset": 7200,
        }
        body = self._page(query) if status == 200 else {"message": f"No good: {path}"}
        return status, headers, json.dumps(body).encode()

    def _status(self, query):
        if self.faults:
            return self.faults.pop(0)
        if query.get("api_key") != KEY:
            return 401
        if self.budget:
            self.budget -= 1
        elif self.prepaid:
            self.prepaid -= 1
        else:
            return 429
        return 200

    def _page(self, query):
        start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("at+"))
        results = WORKS[start : start + int(query["per_page"])]
        cursor = f"at+{start + len(results)}" if results else None
        return {"meta": {"count": len(WORKS), "next_cursor": cursor}, "results": results}


@pytest.fixture(autouse=True)
def server(serve, monkeypatch):
    state = OpenAlex()
    monkeypatch.setenv("CITEBENCH_OPENALEX_URL", serve(state.answer))
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    monkeypatch.setattr(openalex_api, "RETRY_PAUSES", (0, 0, 0))
    return state


def test_it_follows_the_cursor_and_backs_off(server, cli, tmp_path):
    server.faults = [429, 503, 403]
    assert cli(COMMAND).code == 0
    cursors = [query["cursor"] for query in server.queries]
    assert cursors == ["*", "*", "*", "*", "at+100", "at+200", "at+250"]
    assert {query["filter"] for query in server.queries} == {"title.search:a&b"}
    assert {query["per_page"] for query in server.queries} == {"100"}
    assert len(opened()) == 250
    assert opened().citations.height == 249
    assert [path.name for path in (tmp_path / "cache/imported").iterdir()] == ["mine.corpus"]


@pytest.mark.parametrize(("budget", "requests", "pages_left"), [(0, 1, 4), (2, 2, 2)])
def test_it_stops_when_the_budget_is_spent_and_resumes(server, cli, budget, requests, pages_left):
    server.budget = budget
    done = cli(COMMAND)
    assert done.code == 2
    assert "renewed in 2.0 hours" in done.err
    assert len(server.queries) == requests
    server.budget = 100
    assert cli(COMMAND).code == 0
    assert server.budget == 100 - pages_left
    assert len(opened()) == 250


def test_a_prepaid_key_goes_on_after_the_days_budget(server, cli):
    server.budget = 0
    server.prepaid = 10
    server.faults = [429]
    assert cli(COMMAND).code == 0
    assert len(opened()) == 250


def test_a_prepaid_key_stops_when_it_is_spent_too(server, cli):
    server.budget = 1
    server.prepaid = 2
    assert "budget at OpenAlex is spent" in cli(COMMAND).err
    assert len(server.queries) == 3


def test_another_filter_starts_afresh(server, cli):
    server.budget = 1
    cli(COMMAND)
    server.budget = 100
    cli(COMMAND + "c")
    assert server.queries[1]["cursor"] == "*"


@pytest.mark.parametrize(
    ("faults", "message"),
    [([400], "No good"), ([401], "Check OPENALEX_API_KEY"), ([500] * 4, "goes on from there")],
)
def test_no_fault_shows_the_key(server, cli, faults, message):
    server.faults = list(faults)
    done = cli(COMMAND)
    assert done.code == 2
    assert message in done.err
    assert KEY not in done.out + done.err
    assert len(server.queries) == len(faults)
