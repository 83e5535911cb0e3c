from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from citebench.kit import dense
from citebench.kit.devices import autocast
from citebench.kit.graph import ops
from citebench.kit.graph.selection import select
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.testing.corpora import tangled
from citebench_h2cgl import sharing
from citebench_h2cgl.inputs import Inputs
from citebench_h2cgl.model import H2cgl
from citebench_h2cgl.negatives import Negatives
from citebench_h2cgl.network import Network
from tests.data.sources import corpus_of
from tests.literal import h2cgl as literal
from tests.literal.compare import Pair
from tests.literal.graphs import Year

TINY = {
    "width": 8,
    "heads": 2,
    "layers": 4,
    "first_hop": 3,
    "class_bounds": "1,3",
    "drop_rate": 0.3,
}
TARGETS = np.array([0, 59, 7, 30, 44, 52])
CHANGES = [{"layers": 2}, {"authors": False, "first_hop": 100}]


@pytest.mark.parametrize(
    "change", [{}, *(pytest.param(each, marks=pytest.mark.slow) for each in CHANGES)], ids=str
)
def test_loss_and_gradients_equal_the_literal_equations(change):
    pair = Pair(H2cgl, TINY | change, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(part), literal.batch_loss(pair, part))


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 2], ids=["never", "always"])
def test_they_are_equal_however_readily_rows_are_shared(monkeypatch, share):
    monkeypatch.setattr(sharing, "_MOST_DISTINCT_SHARE", share)
    pair = Pair(H2cgl, TINY, tangled(2))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(part), literal.batch_loss(pair, part))


@pytest.mark.slow
@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
def test_they_are_equal_through_onednn(monkeypatch):
    monkeypatch.setattr(dense, "suits_onednn", lambda x, weight: len(x) > 0)
    pair = Pair(H2cgl, TINY, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    ours = pair.model.loss(part)
    monkeypatch.undo()
    pair.assert_same_gradients(ours, literal.batch_loss(pair, part))


@pytest.mark.slow
def test_they_are_equal_in_the_plain_torch_of_other_devices(monkeypatch):
    monkeypatch.setattr(ops, "FUSED_DEVICES", set())
    pair = Pair(H2cgl, TINY, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(part), literal.batch_loss(pair, part))


def test_a_venue_that_comes_late_does_not_take_the_vector_of_another():
    """Venue K is number 0 in 2001. In 2002 an earlier row gets venue J, which takes that number."""
    corpus = corpus_of([2000, 2000, 2003], venue=["J", "K", None], venue_year=[2002, None, None])
    graphs = Timeline(corpus, np.array([[1], [2], [3]], np.float32)).window(2002, 2)
    snapshots = [separate_subgraphs(select(graph, np.array([0]), 5), 2) for graph in graphs]
    inputs = Inputs.of("venue", snapshots)
    earlier, *later = inputs.vectors[inputs.terms.src[::2], 0]
    assert (earlier, sorted(later)) == (2, [1, 2])


def test_a_corpus_without_venues_gives_the_literal_loss():
    corpus = tangled(0)
    corpus = replace(corpus, papers=corpus.papers.with_columns(venue=pl.lit(None, pl.String)))
    pair = Pair(H2cgl, TINY, corpus)
    (part,) = pair.parts(TARGETS[:2], np.random.default_rng(0))
    torch.testing.assert_close(pair.model.loss(part), literal.batch_loss(pair, part))


def test_a_paper_in_several_pairs_is_encoded_once_in_each_view(monkeypatch):
    monkeypatch.setattr(Negatives, "draw", lambda self, target, rng: 30 if target == 7 else 7)
    pair = Pair(H2cgl, TINY, tangled(0))
    (part,) = pair.parts(np.array([44, 7, 52]), np.random.default_rng(0))
    assert part.inputs.history.targets.tolist() == [7, 30, 44, 52] * 2
    assert part.inputs.wanted.tolist() == [2, 0, 3, 0, 1, 0, 6, 4, 7, 4, 5, 4]


def test_two_equal_views_share_their_rows_until_they_hear_their_own_snapshots():
    pair = Pair(H2cgl, TINY | {"drop_rate": 0, "contrast_weight": 0}, tangled(0))
    (part,) = pair.parts(np.array([30]), np.random.default_rng(0))
    papers = sum(len(graph.papers) for graph in pair.intact(30).values())
    rows = [len(layout.counts) for layout in part.inputs.layouts]
    assert rows == [papers, papers, 2 * papers, 2 * papers]


def test_the_first_layer_reads_a_papers_vector_once_for_all_snapshots():
    pair = Pair(H2cgl, TINY, tangled(0))
    (part,) = pair.parts(np.array([30]))
    papers = set().union(*(graph.papers for graph in pair.intact(30).values()))
    assert len(part.inputs.inputs["paper"].vectors) == len(papers)


@pytest.mark.slow
def test_in_bfloat16_states_stay_in_it_and_the_encoding_stays_close():
    pair = Pair(H2cgl, TINY, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    exact, types = pair.network.encoder(part.inputs), set()
    for update in pair.network.encoder.updates:
        update.register_forward_hook(
            lambda module, inputs, out: types.update(nodes.table.dtype for nodes in out.values())
        )
    with autocast(torch.device("cpu"), "bfloat16"):
        rounded = pair.network.encoder(part.inputs)
    assert types == {torch.bfloat16}
    assert (rounded - exact).norm() < 0.02 * exact.norm()
    weights = pair.network.encoder.updates[0].references[0].weight
    ours, expected = (torch.autograd.grad(out.sum(), weights)[0] for out in (rounded, exact))
    assert (ours - expected).norm() < 0.1 * expected.norm()


@pytest.mark.slow
def test_predictions_equal_the_literal_equations():
    pair = Pair(H2cgl, TINY, tangled(1))
    (part,) = pair.parts(np.arange(60))
    encoded = [
        literal.encode(pair.network.encoder, pair.settings, row, pair.intact(row))
        for row in range(60)
    ]
    torch.testing.assert_close(
        pair.network.encoder(part.inputs), torch.stack(encoded), rtol=1e-4, atol=1e-5
    )
    torch.testing.assert_close(
        pair.model.outputs(part)["prediction"], pair.network.regress(torch.stack(encoded))[:, 0]
    )


def test_the_loss_is_the_same_however_the_batch_is_split(monkeypatch):
    pair = Pair(H2cgl, TINY, tangled(0))
    (whole,) = pair.parts(TARGETS, np.random.default_rng(0))
    monkeypatch.setattr(H2cgl, "PART_NUMBERS", 1000)
    parts = pair.parts(TARGETS, np.random.default_rng(0))
    assert len(parts) > 1
    total = sum(pair.model.loss(part) * len(part.chosen) for part in parts)
    torch.testing.assert_close(total / len(TARGETS), pair.model.loss(whole))


def test_the_paper_preset_has_as_many_weights_as_train_in_the_authors_model():
    network = Network(300, H2cgl.Settings.parse({"preset": "paper"}))
    # Each of their four layers has four rows of zeros in its tables of roles and ages.
    padding = 4 * 4 * 256
    assert sum(weights.numel() for weights in network.parameters()) == 6_260_816 - padding


def test_a_targets_two_views_differ_and_are_the_same_in_every_batch():
    pair = Pair(H2cgl, TINY | {"first_hop": 100, "contrast_weight": 0}, tangled(0))

    def views(rows, seed):
        (part,) = pair.parts(np.array(rows), np.random.default_rng(seed))
        indices = np.flatnonzero(part.inputs.history.targets == 20)
        return [
            [graph.papers for graph in pair.view(part.inputs.history, index).values()]
            for index in indices
        ]

    first, second = views([20, 3], 0)
    assert first != second
    assert views([9, 40, 20], 1) == [first, second]


def test_negatives_fill_their_pool_from_the_nearest_tiers():
    corpus, rng = tangled(4, papers=200).cut(2007), np.random.default_rng(0)
    text = np.zeros((len(corpus), 1), np.float32)
    year, rows = Year(corpus, 2007, text), np.flatnonzero(rng.random(len(corpus)) < 0.5)
    level = dict(zip(rows, rng.integers(3, size=len(rows)), strict=True))
    negatives = Negatives(YearGraph(corpus, text), rows, np.array(list(level.values())))
    for target in rows:
        others = {paper for paper in rows if level[paper] != level[target]}
        tiers = [
            {paper for paper in others if year.citers[paper] & year.citers[target]},
            {paper for paper in others if year.references[paper] & year.references[target]},
            others & year.citers[target],
            others & year.references[target],
            others,
        ]
        assert [set(tier) for tier in negatives.tiers(target)] == tiers
        reachable = next(
            union for size in range(1, 6) if len(union := set().union(*tiers[:size])) >= 2
        )
        assert {negatives.draw(target, rng) for _ in range(10)} <= reachable


def test_it_trains_when_all_targets_have_one_level():
    pair = Pair(H2cgl, TINY | {"class_bounds": "1000,2000"}, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    assert len(part.inputs.history.targets) == 2 * len(TARGETS)
    assert pair.model.loss(part).isfinite()
