import numpy as np
import polars as pl
import pytest
import torch

import citebench
from citebench.testing.corpora import tangled
from citebench_gcn_lstm.features import Year
from citebench_gcn_lstm.network import Network, TargetHistories

SETS = ("abstract", "author", "venue")


def dense(network, corpus, text, year):
    """Z_t by the paper's equations, with a zero row for each later paper."""
    cut = corpus.cut(year)
    a = torch.eye(len(cut))
    for citing, cited, _ in cut.citations.rows():
        a[citing, cited] = a[cited, citing] = 1
    a = torch.diag(a.sum(1) ** -0.5) @ a @ torch.diag(a.sum(1) ** -0.5)
    h = torch.from_numpy(Year(cut, text, SETS).features)
    for layer in (network.first, network.second):
        h = torch.relu(a @ h @ layer.weight.T)
    return torch.cat([h, torch.zeros(len(corpus) - len(cut), h.shape[1])])


def test_a_batch_equals_the_dense_equations_in_outputs_and_gradients():
    corpus, targets, years = tangled(0), np.array([50, 3, 59, 20]), range(2005, 2013)
    text = np.random.default_rng(0).normal(size=(60, 4)).astype(np.float32)
    torch.manual_seed(0)
    network = Network(7, 2, width=8, lstm_width=5)
    features = [Year(corpus.cut(year), text, SETS) for year in years]
    fast = network(TargetHistories.of(features, targets, graph=True))
    encoded = torch.stack([dense(network, corpus, text, year)[targets] for year in years])
    literal = network.out(network.lstm(encoded)[0]).transpose(0, 1)
    torch.testing.assert_close(fast, literal)
    weights = list(network.parameters())
    gradients = [torch.autograd.grad(out.square().sum(), weights) for out in (fast, literal)]
    torch.testing.assert_close(*gradients)


def test_author_and_venue_ranks_by_hand():
    papers = pl.DataFrame(
        {
            "id": list("abcd"),
            "year": [2000, 2000, 2001, 2001],
            "authors": ["X", "Y", "X;Z", ""],
            "venue": ["J", "K", "J", None],
        }
    )
    corpus = citebench.build_corpus(
        papers, pl.DataFrame({"citing": list("cdd"), "cited": list("aab")}), last_full_year=2001
    )
    # X has 2 citations, Y 1 and Z none; both venues have 1 a paper.
    expected = [[1, 1, 0.5], [0.5, 0.5, 0.5], [1, 0.5, 0.5], [0, 0, 0]]
    features = Year(corpus, np.zeros((4, 0)), ("author", "venue")).features
    assert features == pytest.approx(np.array(expected))


def test_feature_sets_are_selectable_and_no_text_means_no_encoder(small):
    def run(features):
        settings = {"features": features, "max_steps": 1, "lstm_width": 1}
        return citebench.run("sequence", "lstm", small, settings=settings)

    venue, more = run("venue"), run("venue,author,history")
    # The LSTM has four gates, and gets five more inputs.
    assert more.details["parameters"] - venue.details["parameters"] == 4 * 5
    assert "text" not in more.details
