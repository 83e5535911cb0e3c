import numpy as np
import pytest
import torch

import citebench
from citebench.kit.devices import autocast
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.groups import Rows
from citebench.kit.graph.schema import CITERS
from citebench.testing.corpora import tangled
from citebench_dppdcc.heads import conformity_bounds
from citebench_dppdcc.layers import CompGAT
from citebench_dppdcc.model import Dppdcc
from citebench_dppdcc.shared import SharedDppdcc
from citebench_dppdcc.stacking import stack, stack_saved
from citebench_dppdcc.window import Citations
from tests.literal import dppdcc as literal
from tests.literal.compare import Pair

TINY = {
    "width": 8,
    "heads": 2,
    "layers": 3,
    "first_hop": 3,
    "head_dropout": 0,
    "temporal_dropout": 0,
    "drop_rate": 0.3,
}
TARGETS = np.array([0, 59, 7, 30, 44, 52])
ABLATIONS = [
    "co_weight",
    "compgat",
    "readout",
    "diffusion",
    "conformity",
    "orthogonal",
    "disentangle",
]
CHANGES = [{"layers": 1}, {"layers": 4, "second_hop": 0}, *({name: 0} for name in ABLATIONS)]


@pytest.mark.parametrize(
    "change", [{}, *(pytest.param(each, marks=pytest.mark.slow) for each in CHANGES)], ids=str
)
def test_loss_and_gradients_equal_the_literal_equations(change):
    settings = Dppdcc.Settings.in_effect(TINY | {"second_hop": 2} | change)
    pair = Pair(Dppdcc, settings, tangled(0))
    parts = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(*parts), literal.batch_loss(pair, *parts))


@pytest.mark.slow
def test_the_path_for_other_devices_equals_them_too(monkeypatch):
    monkeypatch.setattr(ops, "FUSED_DEVICES", set())
    pair = Pair(Dppdcc, TINY | {"second_hop": 2}, tangled(1))
    parts = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(*parts), literal.batch_loss(pair, *parts))


@pytest.mark.slow
@pytest.mark.slow
def test_snapshots_that_are_too_large_to_join_equal_them_too(monkeypatch):
    monkeypatch.setattr("citebench_dppdcc.window.MOST_JOINED_PAPERS", 0)
    pair = Pair(Dppdcc, TINY | {"second_hop": 2}, tangled(1))
    parts = pair.parts(TARGETS, np.random.default_rng(0))
    pair.assert_same_gradients(pair.model.loss(*parts), literal.batch_loss(pair, *parts))


def test_predicted_parts_equal_the_literal_equations_however_the_batch_is_split(monkeypatch):
    monkeypatch.setattr(Dppdcc, "PART_NUMBERS", 3000)
    pair = Pair(Dppdcc, TINY | {"second_hop": 2}, tangled(2))
    rows = np.arange(0, 60, 3)
    parts = pair.parts(rows)
    assert len(parts) > 1
    fast = pair.model.infer(parts)
    for index, row in enumerate(rows):
        encoded = literal.encode(pair.network.encoder, pair.settings, row, pair.intact(row))
        _, tensors = literal.parts(pair.network.heads, pair.settings, encoded)
        terms = {name: term.item() for name, term in tensors.items()}
        assert {name: fast[name][index] for name in terms} == pytest.approx(terms, abs=1e-5)
        assert fast["prediction"][index] == pytest.approx(
            np.expm1(max(0, sum(terms.values()))), abs=1e-4
        )


def test_compgat_by_hand():
    layer = CompGAT(CITERS, 2, 1, 0.5, compare=True)
    weights = {
        "left.weight": torch.eye(2),
        "right.weight": torch.eye(2),
        "a": torch.tensor([[np.log(3), 0.0]]),
        "compare.weight": torch.tensor([[1.0, 0, 2, 0], [0, 1, 0, 2]]),
        "compare.bias": torch.zeros(2),
    }
    layer.load_state_dict(weights, strict=False)
    edges = Edges(np.int32([0, 2, 2, 2]), np.int32([1, 2]), 3, np.float32([[0, 0.5], [1, 0.5]]))
    citations = Citations.of(edges, Rows([3]), Rows([3]), np.arange(3))
    papers = torch.tensor([[1.0, 1], [1, 0], [0, 1]])
    out = stack([layer])(citations, papers, papers)
    # Attention is (3/4, 1/4) and the strengths are equal, so alpha is (5/8, 3/8).
    # The messages are (3, 1) and (1, 3).
    torch.testing.assert_close(out, torch.tensor([[1 + 18 / 8, 1 + 14 / 8], [1, 0], [0, 1]]))


def test_weights_that_were_saved_position_by_position_are_stacked_in_order():
    saved = {f"encoder.structural.1.{t}.mixer.out.bias": torch.tensor([t]) for t in (10, 2, 0)}
    saved |= {
        "encoder.starts.0.year_gate.bias": torch.tensor([5]),
        "heads.x.0.bias": torch.tensor([7]),
    }
    assert {name: tensor.tolist() for name, tensor in stack_saved(saved).items()} == {
        "encoder.structural.1.mixer.out.bias": [[0], [2], [10]],
        "encoder.starts.year_gate.bias": [[5]],
        "heads.x.0.bias": [7],
    }


@pytest.mark.slow
def test_bfloat16_states_stay_so_and_give_about_the_same_loss_and_gradients():
    pair = Pair(Dppdcc, TINY | {"second_hop": 2}, tangled(0))
    (part,) = pair.parts(TARGETS, np.random.default_rng(0))
    dtypes = set()

    def note_dtypes(layer, inputs, outputs):
        dtypes.update(states.dtype for states in outputs[0].values())

    def loss_and_gradient(precision):
        with autocast(pair.model.device, precision):
            loss = pair.model.loss(part)
        weights = list(pair.network.encoder.parameters())
        gradients = torch.autograd.grad(loss, weights, materialize_grads=True)
        return loss.item(), torch.cat([gradient.flatten() for gradient in gradients])

    exact_loss, exact_gradient = loss_and_gradient("float32")
    for layer in pair.network.encoder.structural:
        layer.register_forward_hook(note_dtypes)
    loss, gradient = loss_and_gradient("bfloat16")
    assert dtypes == {torch.bfloat16}
    assert loss == pytest.approx(exact_loss, rel=0.01)
    assert torch.cosine_similarity(gradient, exact_gradient, dim=0) > 0.99


def test_the_views_differ_and_each_comes_from_the_intact_graph():
    pair = Pair(Dppdcc, TINY | {"first_hop": 10, "drop_rate": 0.1}, tangled(0))
    (part,) = pair.parts(np.arange(60), np.random.default_rng(0))
    last, counts = part.inputs[0].snapshots[-1], pair.examples.corpus.citation_counts()
    views = last.owners // 60
    sizes, cited = np.bincount(views), np.bincount(views, counts[last.papers])
    # The mean citations of the papers that each view dropped.
    positive, negative = (cited[0] - cited[1:]) / (sizes[0] - sizes[1:])
    assert sizes[1] < sizes[0] > sizes[2]
    assert positive < np.median(counts) < np.quantile(counts, 0.9) < negative


@pytest.mark.parametrize(
    ("counts", "bounds"),
    [(range(11), [2, 4, 6, 8]), ([0] * 5 + [1, 2, 3, 4], [0, 4 / 3]), ([3] * 9, [3])],
)
def test_conformity_bins_are_lowered_until_their_bounds_differ(counts, bounds):
    assert conformity_bounds(np.array(counts), 5) == pytest.approx(bounds)


def test_the_paper_preset_has_the_papers_sizes_and_yields_to_other_settings():
    settings = Dppdcc.Settings.parse({"preset": "paper", "epochs": "7"})
    expected = {"width": 128, "layers": 4, "first_hop": 100, "second_hop": 20, "batch_size": 64}
    expected |= {"learning_rate": 1e-4, "epochs": 7}
    assert settings.model_dump(include=set(expected)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("model", ["dppdcc", "dppdcc-shared"])
def test_the_three_parts_are_stored_and_add_up(small, model):
    result = citebench.run("impact", model, small, settings={"max_steps": 3, "width": 8})
    table = result.table()
    total = table.select("diffusion", "conformity", "contribution").sum_horizontal().to_numpy()
    assert np.log1p(table["prediction"].to_numpy()) == pytest.approx(total.clip(0), abs=1e-5)
    assert ("width 8 (paper: 128)" in (result.reduced_budget or "")) == (model == "dppdcc")


@pytest.mark.parametrize("fanout", [2, 100])
def test_a_shared_graph_gives_each_target_what_it_would_get_alone(fanout):
    pair = Pair(SharedDppdcc, TINY | {"fanout": fanout}, tangled(3))
    together = pair.model.infer(pair.parts(np.arange(60)))["contribution"]
    alone = [pair.model.infer(pair.parts(np.array([row])))["contribution"][0] for row in TARGETS]
    assert together[TARGETS] == pytest.approx(alone, abs=1e-5)
    assert together.std() > 1e-3
