"""H²CGL's equations as written: one target at a time, every node, a message for each edge.

It reads the weights of the fast network, and none of its graph code.
"""

import math

import torch
from torch.nn.functional import leaky_relu

from tests.literal.graphs import gin, metadata_gins, softmax_by_receiver, sum_by_receiver


def sinusoid(count, width):
    waves = (math.sin, math.cos)
    return [
        waves[index % 2](min(count, 499) / 10000 ** (index // 2 * 2 / width))
        for index in range(width)
    ]


def cgin(layer, graph, h):
    j, i = graph.ends(("citers", "paper"))
    counts = torch.tensor([sinusoid(graph.year.count(paper), h.shape[1]) for paper in graph.papers])
    e = layer.w(leaky_relu(layer.compare(h)[j] + counts[j] + layer.compare(h)[i]))
    return layer.gin(h + sum_by_receiver(softmax_by_receiver(e, i, len(h)) * h[j], i, len(h)))


def rgat(layer, graph, target, cap, h, s):
    year, heads = graph.year, layer.a.shape
    references, citers = year.top(year.references[target], cap), year.top(year.citers[target], cap)
    r = (
        torch.tensor([(p in references, p in citers, p == target) for p in graph.papers]).float()
        @ layer.roles
    )
    v = layer.paper(h)
    e = (
        layer.a
        * leaky_relu(v + layer.snapshot(s) + r + layer.ages[year.age_class(target)], 0.2).unflatten(
            1, heads
        )
    ).sum(2)
    return layer.out(leaky_relu((e.softmax(0)[..., None] * v.unflatten(1, heads)).sum(0).flatten()))


def snapshot_citations(intact, size):
    counts, first, before = torch.zeros(size, size), {}, set()
    for k, graph in intact.items():
        new = set(graph.papers) - before
        first |= dict.fromkeys(new, k)
        for cited, citing in graph.pairs["references", "paper"]:
            if k >= 1 and citing in new:
                counts[k, first[cited]] += 1
        before = set(graph.papers)
    return counts


def encode(encoder, settings, target, graphs, intact=None):
    """`graphs` and `intact` map the position of each snapshot that exists to its `Graph`."""
    c = snapshot_citations(intact or graphs, settings.snapshots)[list(graphs)][:, list(graphs)]
    w11, w12 = (
        m / m.sum(1, keepdim=True) for m in (c + torch.eye(len(c)), c.T + torch.eye(len(c)))
    )
    h, s, g = {}, {}, 0
    for k, graph in graphs.items():
        h[k] = {
            kind: linear(graph.year.vectors(kind, graph.nodes[kind]) + encoder.positions[kind][k])
            for kind, linear in encoder.inputs.maps.items()
        }
        s[k] = encoder.snapshot_input(
            graph.year.vectors("year", [graph.year.year])[0] + encoder.positions["snapshot"][k]
        )
    for depth in range(settings.layers):
        for k, graph in graphs.items():
            papers, state = h[k]["paper"], s[k]
            s[k] = rgat(encoder.readouts[depth], graph, target, settings.first_hop, papers, state)
            if depth < len(encoder.updates):
                layer = encoder.updates[depth]
                new = metadata_gins(layer.metadata, graph, h[k])
                new["paper"] = (
                    new["paper"]
                    + cgin(layer.citers, graph, papers)
                    + gin(layer.references, graph, ("references", "paper"), papers, papers)
                    + layer.snapshot(papers + state)
                )
                h[k] = {kind: leaky_relu(states) for kind, states in new.items()}
        states, across = torch.stack(list(s.values())), encoder.across[depth]
        states = leaky_relu(
            across.forwards(states + w11 @ states) + across.backwards(states + w12 @ states)
        )
        s = dict(zip(s, states, strict=True))
        g = g + encoder.outputs[depth](states).sum(0) / settings.layers
    return g


def loss(network, settings, increment, own_views, negative_views):
    g = (own_views[0] + own_views[1]) / 2
    low, high = settings.class_bounds
    true_class = 0 if increment <= low else 1 if increment <= high else 2
    z1, z2 = (
        [network.project(view) for view in pair]
        for pair in zip(own_views, negative_views, strict=True)
    )
    contrast = 0
    for a in (0, 1):
        likeness = [
            torch.exp(z1[a] @ z2[b] / z1[a].norm() / z2[b].norm() / settings.temperature)
            for b in (0, 1)
        ]
        contrast += -torch.log(likeness[a] / sum(likeness)) / 2
    regression = (network.regress(g)[0] - math.log(1 + increment)) ** 2
    return regression - 0.5 * torch.log(network.classify(g).softmax(0)[true_class]) + 0.5 * contrast


def batch_loss(pair, part):
    """The mean loss of a part's targets, on the negatives and views that the fast model drew."""
    history, count = part.inputs.history, len(part.chosen)
    encoded = [
        encode(
            pair.network.encoder, pair.settings, row, pair.view(history, index), pair.intact(row)
        )
        for index, row in enumerate(history.targets)
    ]
    encoded = [encoded[index] for index in part.inputs.wanted]
    losses = [
        loss(
            pair.network,
            pair.settings,
            label,
            encoded[index :: 2 * count],
            encoded[index + count :: 2 * count],
        )
        for index, label in enumerate(part.labels)
    ]
    return torch.stack(losses).mean()
