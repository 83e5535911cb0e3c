"""What makes HINTS that model: imputed trajectories, aligned embeddings, and a curve."""

import math

import numpy as np
import polars as pl
import pytest
import torch
from scipy.stats import norm
from torch.testing import assert_close

import citebench
from citebench import Context, Examples
from citebench.kit.graph.model import Sampler
from citebench.kit.graph.timeline import Timeline
from citebench.kit.text.model import TextVectors
from citebench.testing.corpora import tangled
from citebench_hints.graph import SCHEMA
from citebench_hints.model import CohortHints, Hints
from citebench_hints.network import curve, misalignment
from tests.corpora import increments

# The rows of the papers. `m` and `n` have the same neighbours, and `x` has none from earlier years.
A, B, C, M, N, X = range(6)
PAPERS = pl.DataFrame(
    {
        "id": list("abcmnx"),
        "year": [2000, 2001, 2002, 2003, 2003, 2003],
        "authors": ["Ann", "Bob;Ann", "Cy", "Cy;Ann;Eve", "Ann;Cy", "Eve"],
        # The first venue is known last, so the other's number changes.
        "venue": ["Late", "Early", "Early", "Early", "Early", None],
        "venue_year": [2002, 2001, 2002, 2003, 2003, None],
        "keywords": ["maps", "maps", "", "maps", "maps", "trees"],
    }
)
CITATIONS = pl.DataFrame({"citing": list("bcmmnn"), "cited": list("abacac")})
CORPUS = citebench.build_corpus(PAPERS, CITATIONS, last_full_year=2003)
# Each paper has a text of its own.
TEXTS = np.eye(6, dtype=np.float32)


def untrained(kind=CohortHints, **settings):
    model = kind(kind.Settings(width=4, snapshots=3, **settings), Context(0, "cpu"))
    model.text = TextVectors(basis=TEXTS)
    model.sampler = Sampler(3, 3)
    model.start_network()
    return model


def part_of(model, rows):
    examples = Examples(CORPUS, np.array(rows), 3, np.zeros(len(rows)))
    source = Timeline(CORPUS, TEXTS, SCHEMA)
    return model.make_parts(source, examples, np.arange(len(rows)), None)[0]


def logs(model, rows):
    return model.outputs(part_of(model, rows))["prediction"]


def test_the_curve_is_a_log_normal_distribution_function():
    curves = curve(torch.tensor([3.0]), torch.tensor([0.5]), torch.tensor([2.0]), 4)
    expected = [3 * norm.cdf((math.log(year) - 0.5) / 2) for year in (1, 2, 3, 4)]
    assert curves[0].tolist() == pytest.approx(expected)


def test_a_curve_never_falls_whatever_its_decoders_say():
    model = untrained()
    for decoder in (model.network.eta, model.network.sigma):
        torch.nn.init.constant_(decoder[-2].bias, -3)
    window = part_of(model, [M, X]).inputs
    rises = model.network(window, model.network.embed(window)).diff()
    assert (rises >= 0).all()
    assert rises.any()


def test_papers_with_the_same_earlier_neighbours_get_one_prediction_whatever_their_text():
    first, second, other = logs(untrained(), [M, N, X])
    assert_close(first, second)
    assert first != other


@pytest.mark.parametrize("kind", [Hints, CohortHints])
def test_no_prediction_depends_on_its_batch(kind):
    model = untrained(kind, fanout=1)
    assert_close(logs(model, [X, M, N]), torch.cat([logs(model, [row]) for row in (X, M, N)]))


def test_each_year_has_the_neighbours_that_exist_by_then():
    years = part_of(untrained(), [M]).inputs.years
    assert [year.neighbours["paper"].tolist() for year in years] == [[A], [A], [C, A]]
    assert [year.neighbours["author"].tolist() for year in years] == [[0], [0], [0, 2]]
    assert [len(year.neighbours["venue"]) for year in years] == [0, 1, 1]


def test_a_venue_is_followed_through_the_years_though_its_number_changes():
    _, second, third = part_of(untrained(), [M]).inputs.years
    assert second.inputs["venue"][0, :6].tolist() == [0, 1, 0, 0, 0, 0]
    assert third.inputs["venue"][0, :6].tolist() == [0, 0.5, 0.5, 0, 0, 0]


def test_an_old_target_is_imputed_from_its_neighbours_and_not_from_itself_or_its_citers():
    last = part_of(untrained(Hints), [C]).inputs.years[-1]
    assert last.neighbours["paper"].tolist() == [B]


def test_a_years_state_is_the_weighted_mean_of_the_relations_means():
    network = untrained().network
    network.relation_weights.data = torch.tensor([1.0, 2.0, 3.0, 4.0])
    window = part_of(untrained(), [M, X]).inputs
    embeddings = network.embed(window)
    papers, authors, venues, keywords = (each.mean(0) for each in embeddings[-1].values())
    trajectories = network.impute(window, embeddings)
    assert_close(trajectories[-1, 0], (papers + 2 * authors + 3 * venues + 4 * keywords) / 4)
    assert not trajectories[:, 1].any()


def test_each_year_has_its_own_rgcn_of_two_layers_of_means():
    model = untrained(counts=False)
    rgcn = model.network.rgcns[1]
    # In 2001 "maps" has the papers a and b. Ann wrote both, and b, by Bob too, cites a.
    a, b, nothing = torch.eye(6)[A], torch.eye(6)[B], torch.zeros(6)
    both = (a + b) / 2

    def first(kind, *heard):
        return rgcn.first.maps[kind](torch.cat(heard)).relu()

    keyword = first("keyword", both, both)
    paper_a = first("paper", a, nothing, b, both, nothing, both)
    paper_b = first("paper", b, a, nothing, (both + b) / 2, b, both)
    expected = rgcn.second.maps["keyword"](torch.cat([keyword, (paper_a + paper_b) / 2]))
    assert_close(model.network.embed(part_of(model, [M]).inputs)[1]["keyword"][0], expected)


def test_alignment_compares_the_same_nodes_in_consecutive_years():
    window = part_of(untrained(), [M]).inputs

    def states(year, shift):
        return {
            kind: torch.tensor(numbers + shift, dtype=torch.float32)[:, None]
            for kind, numbers in year.neighbours.items()
        }

    assert misalignment(window, [states(year, 0) for year in window.years]) == 0
    # If every node moves by 1 and then by 2, the graphs of 3 and of 6 nodes have these norms.
    assert [year.size for year in window.years[:2]] == [3, 6]
    moving = list(map(states, window.years, [0, 1, 3]))
    expected = (math.sqrt(3) / 3 + math.sqrt(6 * 2**2) / 6) / 2
    assert misalignment(window, moving).item() == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(("task", "kind"), [("impact", Hints), ("cold-start", CohortHints)])
def test_the_loss_covers_every_year_of_the_horizon_and_the_alignment(task, kind):
    corpus = tangled(0, 150)
    training = citebench.task(task, corpus, test_year=2009, horizon=3).training
    model = kind(kind.Settings(cuts=1, alignment=0.7), Context(0, "cpu"))
    part, _ = model.objective(training).batch(0, np.random.default_rng(0))[0]
    counts = np.column_stack([increments(corpus, part.query, step) for step in (1, 2, 3)])
    truth = torch.tensor(counts[part.chosen]).log1p()
    embeddings = model.network.embed(part.inputs)
    error = (model.network(part.inputs, embeddings) - truth).square().mean()
    assert_close(model.loss(part), error + 0.7 * misalignment(part.inputs, embeddings))


@pytest.mark.parametrize(("kind", "trained"), [(Hints, 4), (CohortHints, 3)])
def test_years_that_training_lacked_stay_empty(kind, trained):
    model = kind()
    model.prepare([Examples(CORPUS, np.array([M]), 1, np.zeros(1))])
    assert model.sampler == Sampler(5, trained)


@pytest.mark.slow
def test_it_learns_on_a_small_graph_that_only_the_papers_of_one_venue_are_cited():
    years = np.repeat(np.arange(2000, 2010), 20)
    rows = np.arange(len(years))
    venues = np.where(rows % 4 == 0, "Top", "Other")
    papers = pl.DataFrame({"id": rows.astype(str), "year": years, "venue": venues})
    links = [(str(j), str(i)) for i in rows[::4] for j in rows[1::2] if years[j] == years[i] + 1]
    citations = pl.DataFrame(links, schema=["citing", "cited"], orient="row")
    corpus = citebench.build_corpus(papers, citations, last_full_year=2009)
    result = citebench.run("cold-start", "hints", corpus, settings={"max_steps": 80}, horizon=2)
    # A quarter of the papers get 10 citations, so no constant does better than ln(11) / 4 = 0.6.
    assert result["total"]["male"] < 0.3
