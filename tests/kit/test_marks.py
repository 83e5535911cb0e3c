import polars as pl
import pytest
import torch

import citebench
from citebench.kit.language import Judge
from citebench.kit.marks import Agents, marks_at_birth
from tests.kit.helpers import chat_server

# By 2000 only a is cited. So Star and J are at the 75th percentile (mark 4), Known and K at the
# 25th (mark 2), and newcomers get 1.
OF_C = {"R": 1, "Q": (1 + 4 * 4 / 150) / 5, "C": 0.7, "H": 1, "A1": 0.8, "A2": 0.2, "A3": 0.3}
OF_D = {"R": 0, "Q": 0.2, "C": 0.2, "H": -1, "A1": 0.2, "A2": 0.2, "A3": 0.2}


@pytest.fixture
def corpus():
    papers = {
        "id": list("abcd"),
        "year": [2000, 2000, 2001, 2001],
        "authors": ["Star", "Known", "Star;New;Known;Newer", "New"],
        "venue": ["J", "K", "J", "L"],
        "keywords": ["graphs", "graphs;maps", "Graphs;maps", ""],
        "abstract": [None, None, "Code is at github.com/x.", None],
        "affiliations": ["", "", "U;V", ""],
    }
    citations = pl.DataFrame({"citing": list("bcd"), "cited": list("abb")})
    return citebench.build_corpus(pl.DataFrame(papers), citations, last_full_year=2001)


def test_the_offline_marks_by_hand(corpus):
    *_, c, d = marks_at_birth(corpus, Agents()).rows(named=True)
    assert c == pytest.approx(OF_C | {"V": 0.8})
    assert d == pytest.approx(OF_D | {"V": 0.2})


def test_an_agent_that_is_switched_off_gives_zeros(corpus):
    marks = marks_at_birth(corpus, Agents(("venue",))).row(2, named=True)
    assert marks == pytest.approx(dict.fromkeys(OF_C, 0) | {"V": 0.8})


def test_a_question_without_a_usable_answer_keeps_its_offline_mark(corpus, monkeypatch):
    def answer(body):
        instruction, record = (message["content"] for message in body["messages"])
        return "no idea" if "how clear" in instruction and "github" in record else "1"

    with chat_server(monkeypatch) as server:
        server.answer = answer
        agents = Agents(judge=Judge("judge", server.url, torch.device("cpu")))
        marks = marks_at_birth(corpus, agents).row(2, named=True)
    asked = dict.fromkeys(("C", "A1", "A2", "A3", "V"), 0.2)
    assert marks == pytest.approx(OF_C | asked)
