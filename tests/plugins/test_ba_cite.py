import json
import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

import citebench
from citebench import CitebenchError
from citebench.kit.marks import Agents
from citebench.tasks.citations.cold_start import ColdStart
from citebench.testing.corpora import tangled, with_another_future, with_other_citations_at_birth
from citebench_ba_cite.graph import RELATIONS, WITHOUT_VENUES, Cohorts
from citebench_ba_cite.model import BaCite
from citebench_ba_cite.network import CohortBatch, Network, ReverseGradient
from citebench_ba_cite.settings import BaCiteSettings
from tests.kit.helpers import SECRET, chat_server, small_task

QUICK = {"max_steps": 6, "width": 8, "validations": 1}
YEARS = {"test_year": 2010, "horizon": 2}


def batch(corpus, year):
    graph = Cohorts(corpus, Agents(), 2010).graph(year)
    rows = np.flatnonzero(corpus.years == year)
    around = (graph.around(rows, relations, 100) for relations in (RELATIONS, WITHOUT_VENUES))
    return CohortBatch(*around, torch.from_numpy(graph.venue_scores[rows]))


def network(**settings):
    torch.manual_seed(0)
    return Network(BaCiteSettings(width=8, **settings)).eval()


def run(**settings):
    return citebench.run(
        "cold-start", "ba-cite", tangled(0, 150), settings=QUICK | settings, **YEARS
    )


@pytest.fixture
def server(monkeypatch):
    with chat_server(monkeypatch) as state:
        yield state


def test_a_training_paper_is_seen_as_it_was_at_birth():
    corpus, net = tangled(0, 150), network()
    changed = with_other_citations_at_birth(with_another_future(corpus, 2006), 2006)
    assert torch.equal(net(batch(corpus, 2006)).logs, net(batch(changed, 2006)).logs)


def test_the_venue_reaches_the_prediction_only_through_exposure():
    corpus, net = tangled(0, 150), network()
    moved = replace(
        corpus, papers=corpus.papers.with_columns(pl.col("venue", "venue_year").reverse())
    )
    assert not torch.equal(net(batch(corpus, 2010)).logs, net(batch(moved, 2010)).logs)
    torch.nn.init.zeros_(net.expose.out.weight)
    assert torch.equal(net(batch(corpus, 2010)).logs, net(batch(moved, 2010)).logs)


def test_a_what_if_effect_is_the_change_when_one_mark_is_raised():
    net, inputs = network(), batch(tangled(0, 150), 2010)
    outputs = net(inputs)
    features = torch.tensor(inputs.whole.inputs["paper"][: len(inputs.venue_scores)])
    features[:, 1] = 1  # quality
    seen = net._encode(net.stage_a, inputs.whole)
    exposure = net.expose(torch.cat([seen, features, inputs.venue_scores[:, None]], 1))
    raised = net.predict(torch.cat([outputs.state[:, :8], features, exposure], 1))[:, 0]
    torch.testing.assert_close(outputs.effects[:, 1], raised - outputs.logs)


def test_versions_share_their_dropout_masks():
    first, second = network(dropout=0.5).train().predict(torch.randn(20, 17).expand(2, -1, -1))
    assert torch.equal(first, second)


def test_group_dro_by_hand():
    net, errors, high = network(), torch.tensor([1.0, 3, 4]), torch.tensor([0.0, 0, 1])
    assert net.group_loss(errors, high) == 3
    assert net.group_weights[1].item() == pytest.approx(1 / (1 + math.exp(-0.2)))
    for _ in range(50):
        net.group_loss(errors, high)
    assert net.group_weights.tolist() == pytest.approx([0.1, 0.9])


def test_the_adversary_reverses_the_gradient():
    x = torch.ones(2, requires_grad=True)
    (3 * ReverseGradient.apply(x)).sum().backward()
    assert x.grad.tolist() == [-3, -3]


@pytest.mark.slow
def test_every_part_can_be_switched_off_and_the_effects_are_stored():
    whole = run().table()
    assert {"exposure", "what_if_reproducibility", "what_if_quality"} <= set(whole.columns)
    parts = ("two_stage", "group_dro", "what_if", "calibration", "adversary")
    for change in (*({name: False} for name in parts), {"agents": ""}):
        assert not run(**change).table()["prediction"].equals(whole["prediction"]), change


@pytest.mark.slow
def test_a_rankings_content_sets_results_apart(tmp_path):
    results = []
    for rows in ("X,A\nY,C", "X,C\nY,A"):
        (tmp_path / "ranks.csv").write_text(f"venue,rank\n{rows}\n", encoding="utf-8")
        results.append(run(venue_ranking=tmp_path / "ranks.csv"))
    first, second = results
    assert first.predictions != second.predictions
    assert first.metrics != second.metrics
    assert first.details["venues_ranked"] == "2 of 3"


def test_a_ranking_in_the_home_folder_that_matches_nothing_is_refused(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "ranks.csv").write_text("venue,rank\nOther,A\n", encoding="utf-8")
    with pytest.raises(CitebenchError, match="None of the 3 venues"):
        run(venue_ranking="~/ranks.csv")


@pytest.mark.slow
def test_a_saved_model_keeps_its_ranking_without_the_file(tmp_path):
    (path := tmp_path / "ranks.csv").write_text("venue,rank\nX,A\nY,C\n", encoding="utf-8")
    task = small_task(ColdStart)
    model = BaCite(BaCiteSettings(venue_ranking=path, **QUICK))
    model.fit(task.training())
    model.save("model")
    path.unlink()
    assert task.ask(BaCite.load("model").predict).equals(task.ask(model.predict))


@pytest.mark.slow
def test_a_run_asks_each_question_once_and_the_key_is_stored_nowhere(server, tmp_path):
    result = run(language_model="judge", language_url=server.url)
    run(language_model="judge", language_url=server.url, max_steps=1)
    assert len({json.dumps(each.body) for each in server.received}) == len(server.received)
    assert {each.path for each in server.received} == {"/v1/chat/completions"}
    assert {each.key for each in server.received} == {f"Bearer {SECRET}"}
    assert result.pretrained == "judge"
    assert "stand-ins" not in result.reduced_budget
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []


@pytest.mark.slow
def test_an_answer_that_is_always_malformed_ends_no_run_and_is_counted(server):
    server.answer = lambda body: "Top" if '"venue": "X"' in body["messages"][1]["content"] else "1"
    result = run(language_model="judge", language_url=server.url, agents="venue")
    assert result.details["unusable_answers"] == 1


def test_a_key_in_the_url_is_refused_and_not_repeated(cli):
    settings = f"--set language_model=m --set language_url=http://127.0.0.1/v1?key={SECRET}"
    done = cli(f"run --task cold-start --model ba-cite {settings}")
    assert done.code == 2
    assert SECRET not in done.err
    assert "CITEBENCH_LLM_KEY" in done.err


@pytest.mark.slow
def test_a_model_from_a_file_asks_no_server_without_consent(server, monkeypatch):
    settings = {"language_model": "judge", "language_url": server.url, "agents": "venue"}
    model = BaCite(BaCiteSettings(**QUICK, **settings))
    model.fit(small_task(ColdStart).training())
    model.save("model")
    with pytest.raises(CitebenchError, match="set CITEBENCH_LLM_URL"):
        BaCite.load("model")
    monkeypatch.setenv("CITEBENCH_LLM_URL", server.url)
    assert BaCite.load("model").settings == model.settings
