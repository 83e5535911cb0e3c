"""The downloader, against a server on this machine that follows OpenAlex's documentation."""

import pytest

from tests.data.imports.openalex_server import KEY
from tests.data.sources import opened

COMMAND = "data import mine --format openalex --filter title.search:a&b"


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
