"""CAL and DisC divide a graph between two sides, and exchange one side among targets."""

import math

import pytest
import torch
from torch.testing import assert_close

from citebench_subgraph_nets.cal import Cal
from citebench_subgraph_nets.disc import Disc, causal_weights, easy_first
from citebench_subgraph_nets.layers import BatchNorm
from tests.plugins.subgraph_nets.helpers import goal, has_gradient, inputs, network, subgraphs

LABELS = [0.0, 1.0, 2.0]


@pytest.fixture
def graphs():
    return subgraphs("bce", years=1)


class TestCal:
    def test_the_sides_share_out_every_node_and_edge(self, graphs):
        net, seen = network(Cal, graphs), []
        for side in (net.causal, net.trivial):
            side.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[1:]))
        net.terms(graphs, inputs(graphs), goal(LABELS))
        (causal_nodes, causal_edges), (trivial_nodes, trivial_edges) = seen
        assert_close(causal_nodes + trivial_nodes, net.masks(graphs.edges, inputs(graphs))[0])
        assert_close(causal_edges + trivial_edges, torch.ones_like(causal_edges))

    def test_a_head_reads_the_log_of_its_sides_sum(self, graphs):
        net, seen = network(Cal, graphs), []
        net.causal.register_forward_hook(lambda _, __, states: torch.full_like(states, 2))
        net.causal_head.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0]))
        net(graphs, inputs(graphs))
        expected = [math.log(1 + 2 * papers) for papers in graphs.members.degrees]
        assert seen[0][:, 0].tolist() == pytest.approx(expected)

    def test_the_trivial_side_reaches_the_loss_but_not_the_prediction(self, graphs):
        net = network(Cal, graphs)
        assert has_gradient(net.loss(graphs, inputs(graphs), goal(LABELS)), net.trivial)
        assert not has_gradient(net(graphs, inputs(graphs)), net.trivial)

    def test_the_trivial_head_aims_at_the_mean_label(self, graphs):
        net = network(Cal, graphs)
        output = net.trivial_head[-1][0]
        torch.nn.init.zeros_(output.weight)
        torch.nn.init.constant_(output.bias, 4)
        _, trivial, _ = net.terms(graphs, inputs(graphs), goal(LABELS, level=1.0))
        assert trivial.tolist() == [9, 9, 9]

    def test_the_mixed_loss_of_a_target_reads_the_one_that_it_drew(self, graphs):
        x, drawn = inputs(graphs).requires_grad_(), int(goal(LABELS).permutation()[0])
        assert drawn != 0
        network(Cal, graphs).terms(graphs, x, goal(LABELS))[2][0].backward()
        assert set(graphs.group_of[x.grad.any(1).numpy()]) == {0, drawn}


class TestDisc:
    @pytest.mark.parametrize(
        ("head", "trained", "spared"), [(0, "causal", "biased"), (1, "biased", "causal")]
    )
    def test_a_head_trains_its_own_gcn_and_the_masker(self, graphs, head, trained, spared):
        net = network(Disc, graphs)
        logs = net.predictions(*net.sides(graphs, inputs(graphs)))[head]
        assert has_gradient(logs, getattr(net, trained))
        assert has_gradient(logs, net.masker)
        assert not has_gradient(logs, getattr(net, spared))

    def test_the_causal_side_gets_what_the_biased_one_fails_on(self):
        assert_close(
            causal_weights(torch.ones(2), torch.tensor([1.0, 3])), torch.tensor([0.5, 0.75])
        )

    def test_the_biased_side_learns_less_from_a_hard_example(self):
        losses = torch.tensor([0.0, 2.0], requires_grad=True)
        easy_first(losses, 0.5).sum().backward()
        assert losses.grad.tolist() == pytest.approx([0.5, 0.5 / math.e])

    # Both heads predict 0, so the errors are 0, 1 and 4, and the causal weight is 1/2.
    PLAIN = (5 / 2 + 0.7 * math.exp(-0.7) + 0.7 * math.exp(-2.8) * 4) / 3

    @pytest.mark.parametrize(("done", "times"), [(0.49, 1), (0.5, 11)])
    def test_the_swapped_losses_count_from_half_time(self, graphs, done, times):
        net = network(Disc, graphs)
        for weights in [*net.causal_head.parameters(), *net.biased_head.parameters()]:
            torch.nn.init.zeros_(weights)
        loss = net.loss(graphs, inputs(graphs), goal(LABELS, done=done))
        assert loss.item() == pytest.approx(times * self.PLAIN)

    def test_a_swapped_bias_takes_its_label_along(self, graphs, monkeypatch):
        net, labels = network(Disc, graphs), torch.tensor(LABELS)
        # Each head reads its own side alone. The causal one is 1 too high, and the biased one 2.
        monkeypatch.setattr(net, "sides", lambda *_: (labels + 1, labels + 2))
        monkeypatch.setattr(net, "predictions", lambda *sides: sides)
        loss = net.loss(graphs, inputs(graphs), goal(LABELS, done=1.0))
        assert loss.item() == pytest.approx(11 * (4 / 5 + 0.7 * math.exp(-2.8) * 4))


def test_a_single_row_is_normalised_by_the_running_statistics():
    assert_close(
        BatchNorm(2).train()(torch.tensor([[3.0, 4.0]])),
        torch.tensor([[3.0, 4.0]]),
        atol=1e-4,
        rtol=0,
    )
