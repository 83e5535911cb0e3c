import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

import citebench
from citebench import CitebenchError
from citebench.testing.scenarios import tangled, with_another_future, with_other_citations_at_birth
from citebench_ba_cite.agents import COLUMNS, Agents
from citebench_ba_cite.graph import RELATIONS, WITHOUT_VENUES, Births
from citebench_ba_cite.network import Batch, Network, ReverseGradient
from citebench_ba_cite.ranking import VenueRanking
from citebench_ba_cite.settings import BaCiteSettings

OFFLINE = Agents(tuple(COLUMNS))
QUICK = {"max_steps": 6, "width": 8, "validations": 1}
YEARS = {"test_year": 2010, "horizon": 2}


def batch(corpus, year):
    graph, rows = Births(corpus, OFFLINE, 2010).graph(year), np.flatnonzero(corpus.years == year)
    around = (graph.around(rows, relations, 100) for relations in (RELATIONS, WITHOUT_VENUES))
    return Batch(*around, torch.from_numpy(graph.venue_scores[rows]))


def network(**settings):
    torch.manual_seed(0)
    return Network(BaCiteSettings(width=8, **settings)).eval()


def test_the_offline_agents_by_hand():
    papers = pl.DataFrame(
        [
            ("a", 2000, "Star", "J", "graphs", None, ""),
            ("b", 2000, "Known", "K", "graphs;maps", None, ""),
            (
                "c",
                2001,
                "Star;New;Known;Newer",
                "J",
                "Graphs;maps",
                "Code is at github.com/x.",
                "U;V",
            ),
            ("d", 2001, "New", "L", "", None, ""),
        ],
        ["id", "year", "authors", "venue", "keywords", "abstract", "affiliations"],
        orient="row",
    )
    corpus = citebench.build_corpus(
        papers, pl.DataFrame({"citing": ["b", "c", "d"], "cited": ["a", "b", "b"]})
    )
    past = corpus.cut(2000)
    c, d = OFFLINE.assess(corpus.papers[2:], past, OFFLINE.venue_marks(["J", "L"], past)).rows(
        named=True
    )
    # By 2000 only a is cited: Star and J lead, at the 75th percentile (mark 4), over Known and K (mark 2).
    assert c == pytest.approx(
        {
            "R": 1,
            "Q": (1 + 4 * 4 / 150) / 5,
            "C": 3.5 / 5,
            "H": 1,
            "A1": 0.8,
            "A2": 0.2,
            "A3": 0.3,
            "V": 0.8,
        }
    )
    assert d == pytest.approx(
        {"R": 0, "Q": 0.2, "C": 0.2, "H": -1, "A1": 0.2, "A2": 0.2, "A3": 0.2, "V": 0.2}
    )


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
    outputs, features = (
        net(inputs),
        torch.from_numpy(inputs.whole.inputs["paper"][: len(inputs.venue_scores)]).clone(),
    )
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


def test_every_part_can_be_switched_off_and_the_effects_are_stored():
    def table(**settings):
        return pl.read_parquet(
            citebench.run(
                "cold-start", "ba-cite", tangled(0, 150), settings=QUICK | settings, **YEARS
            ).predictions
        )

    whole = table()
    assert {"exposure", "what_if_reproducibility", "what_if_quality"} <= set(whole.columns)
    for change in (
        *(
            {name: False}
            for name in ("two_stage", "group_dro", "what_if", "calibration", "adversary")
        ),
        {"agents": ""},
    ):
        assert not table(**change)["prediction"].equals(whole["prediction"]), change


def test_a_ranking_matches_names_exactly_and_fuzzily(tmp_path):
    path = tmp_path / "core.csv"
    path.write_text(
        "CORE 2023\nTitle;Acronym;Rank\nInternational Conference on Machine Learning;ICML;A*\nGraph Drawing;GD;b\n"
        "Physical Review A;;C\nLocal;LOC;National\n"
    )
    names = [
        "icml",
        "ICMI",
        "Internatonal conference on machine learning",
        "GD",
        "Local",
        "Physical Review D",
    ]
    assert [VenueRanking.read(path).mark(name) for name in names] == [5, None, 5, 3, 1, None]
    path.write_text("name,rank\nICML,CCF-A\nGD,CCF C\n")
    assert [VenueRanking.read(path).mark(name) for name in ("ICML", "GD")] == [5, 3]


def test_a_rankings_content_sets_results_apart_and_one_that_matches_nothing_is_refused(tmp_path):
    def run(rows):
        (tmp_path / "ranks.csv").write_text(f"venue,rank\n{rows}\n")
        return citebench.run(
            "cold-start",
            "ba-cite",
            tangled(0, 150),
            settings=QUICK | {"venue_ranking": tmp_path / "ranks.csv"},
            **YEARS,
        )

    first, second = run("X,A\nY,C"), run("X,C\nY,A")
    assert (first.predictions != second.predictions, first.metrics != second.metrics) == (
        True,
        True,
    )
    assert first.details["venues_ranked"] == "2 of 3"
    with pytest.raises(CitebenchError, match="None of the 3 venues"):
        run("Other,A")
