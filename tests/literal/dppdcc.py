"""DPPDCC's equations as written: one target at a time, every node, a message for each edge.

It reads the weights of the fast network, and none of its graph code.
"""

import copy
import math
from itertools import combinations

import torch
from torch.nn.functional import leaky_relu

from citebench_dppdcc.heads import conformity_bounds
from tests.literal.graphs import metadata_gins, softmax_by_receiver, sum_by_receiver


def at(stacked, position):
    """A stacked module with only the weights of one position, which still take gradients."""
    module = copy.copy(stacked)
    weights = stacked.named_parameters(recurse=False)
    module._parameters = {name: tensor[position] for name, tensor in weights}
    module._modules = {name: at(child, position) for name, child in stacked.named_children()}
    return module


def compgat(layer, settings, graph, relation, h):
    j, i = graph.ends(relation)
    left, right, heads = layer.left(h)[i], layer.right(h)[j], layer.a.shape
    e = (layer.a * leaky_relu(left + right, 0.2).unflatten(1, heads)).sum(2)
    alpha, messages = softmax_by_receiver(e, i, len(h)), right
    if settings.compgat:
        c = torch.tensor(
            [graph.year.strength(*pair, relation[0] == "citers") for pair in graph.pairs[relation]]
        )
        alpha = (
            settings.co_weight * softmax_by_receiver(c, i, len(h))[:, None]
            + (1 - settings.co_weight) * alpha
        )
        messages = layer.compare(torch.cat([left, right], 1))
    heard = sum_by_receiver((alpha[..., None] * messages.unflatten(1, heads)).flatten(1), i, len(h))
    return leaky_relu(layer.norm(h + heard))


def readout(layer, graph, target, h, s):
    year, heads = graph.year, layer.a.shape
    flags = {
        p: (p in year.references[target], p in year.citers[target], False) for p in graph.papers
    }
    flags[target] = (True, True, True)
    read = [p for p in graph.papers if any(flags[p])]
    values = layer.paper(h[[graph.place["paper"][p] for p in read]])
    types = (
        layer.ages[year.age_class(target)]
        + torch.tensor([flags[p] for p in read]).float() @ layer.roles
    )
    e = (layer.b * leaky_relu(types).unflatten(1, heads)).sum(2)
    e = e + (layer.a * leaky_relu(layer.snapshot(s) + values).unflatten(1, heads)).sum(2)
    return s + layer.out((e.softmax(0)[..., None] * values.unflatten(1, heads)).sum(0).flatten())


def encode(encoder, settings, target, graphs):
    """`graphs` maps the position of each snapshot that exists to its `Graph`."""
    h, s, outputs = {}, {}, []
    for t, graph in graphs.items():
        start = at(encoder.starts, t)
        h[t] = {
            kind: start.inputs.maps[kind](graph.year.vectors(kind, names))
            for kind, names in graph.nodes.items()
        }
        time = start.inputs.maps["year"](graph.year.vectors("year", [graph.year.year])[0])
        paper = h[t]["paper"][graph.place["paper"][target]]
        s[t] = torch.sigmoid(start.year_gate(time) + start.target_gate(paper)) * time
    for depth in range(settings.layers):
        for t, graph in graphs.items():
            layer, old = at(encoder.structural[depth], t), h[t]["paper"]
            h[t] = metadata_gins(layer.metadata, graph, h[t])
            papers = (
                h[t]["paper"]
                + compgat(layer.references, settings, graph, ("references", "paper"), old)
                + compgat(layer.citers, settings, graph, ("citers", "paper"), old)
            )
            s[t] = (
                readout(layer.readout, graph, target, papers, s[t])
                if settings.readout
                else papers.mean(0)
            )
            if layer.mixer:
                joined = torch.cat([papers, s[t].expand_as(papers)], 1)
                h[t]["paper"] = layer.mixer.out(leaky_relu(layer.mixer.hidden(joined)))
        sequence = torch.stack(list(s.values()))
        for layer in encoder.temporal[depth]:
            sequence = layer(sequence)
        s = dict(zip(s, sequence, strict=True))
        outputs.append(sequence)
    return torch.stack(outputs).mean(0).sum(0)


def parts(heads, settings, o):
    views = {
        part: heads.encoders[part](o) if settings.disentangle else o for part in heads.predictors
    }
    return views, {part: heads.predictors[part](view)[0] for part, view in views.items()}


def loss(heads, settings, label, count_bin, o, o_positive=None, o_negative=None):
    views, terms = parts(heads, settings, o)
    auxiliary = 0
    if settings.disentangle and settings.diffusion:
        z = [
            heads.project(heads.encoders["diffusion"](view)) for view in (o, o_positive, o_negative)
        ]
        intact, positive, negative = (vector / vector.norm() for vector in z)
        near, far = (
            torch.exp(intact @ other / settings.temperature) for other in (positive, negative)
        )
        auxiliary += -torch.log(near / (near + far))
    if settings.disentangle and settings.conformity:
        auxiliary += -torch.log(heads.classify(views["conformity"]).softmax(0)[count_bin])
    if settings.disentangle and settings.orthogonal:
        pairs = list(combinations(views.values(), 2))
        auxiliary += sum((a * b).norm() ** 2 / (a.norm() * b.norm()) for a, b in pairs) / len(pairs)
    return (label - torch.relu(sum(terms.values()))) ** 2 + settings.beta * auxiliary


def batch_loss(pair, part):
    """The mean loss of a part's targets, on the views that the fast model drew."""
    counts, (history,), losses = pair.examples.corpus.citation_counts(), part.inputs, []
    bounds = conformity_bounds(counts, 5)
    for index, row in enumerate(part.chosen):
        augmented = range(index + len(part.chosen), len(history.targets), len(part.chosen))
        views = [pair.intact(row), *(pair.view(history, other) for other in augmented)]
        encoded = [encode(pair.network.encoder, pair.settings, row, graphs) for graphs in views]
        label, count_bin = (
            math.log(1 + pair.examples.labels[row]),
            int((counts[row] > bounds).sum()),
        )
        losses.append(loss(pair.network.heads, pair.settings, label, count_bin, *encoded))
    return torch.stack(losses).mean()
