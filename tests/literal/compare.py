"""Sets a fast model beside its literal version."""

from functools import cached_property

import numpy as np
import torch

from citebench import Context, Examples
from citebench.kit.graph.schema import DEFAULT_SCHEMA
from citebench.kit.graph.timeline import Timeline, YearGraph
from citebench.kit.text.model import TextVectors
from citebench.testing.corpora import tangled
from tests.literal.graphs import Graph, Year


def graph_and_literal_year(seed):
    """Both forms of one year of a corpus of 80 papers."""
    corpus = tangled(seed, 80)
    text = np.random.default_rng(seed).normal(size=(80, 3)).astype(np.float32)
    return YearGraph(corpus.cut(2011), text), Year(corpus, 2011, text)


def set_up(model, source, examples, text_width):
    """Give a graph model a new network, as `fit` would, for vectors that the caller made."""
    model.text = TextVectors(basis=np.eye(text_width, dtype=np.float32))
    model.prepare([examples])
    model.start_network()
    model.study(source, [examples])


class Pair:
    """A model with random weights, on a corpus's last year, and that corpus in literal form."""

    def __init__(self, model_type, settings, corpus, text_width=6, schema=DEFAULT_SCHEMA):
        rng = np.random.default_rng(0)
        text = rng.normal(size=(len(corpus), text_width)).astype(np.float32) / 3
        self.settings = model_type.Settings.parse(settings)
        labels = rng.geometric(0.3, len(corpus)) - 1
        self.examples = Examples(corpus, np.arange(len(corpus)), 1, labels)
        self.source = Timeline(corpus, text, schema)
        self.model = model_type(self.settings, Context(device="cpu"))
        set_up(self.model, self.source, self.examples, text_width)
        self.network = self.model.network
        with torch.no_grad():  # so that no weight is a 0 or a 1, behind which a fault could hide
            for weights in self.network.parameters():
                weights += 0.03 * torch.randn_like(weights)
        self.text = text

    @cached_property
    def years(self):
        last = self.examples.year
        return [
            Year(self.examples.corpus, year, self.text)
            for year in range(last - self.settings.snapshots + 1, last + 1)
        ]

    def parts(self, chosen, rng=None):
        return self.model.make_parts(self.source, self.examples, chosen, rng)

    def intact(self, target):
        """The literal graphs of a target, by position."""
        hops = self.settings.first_hop, getattr(self.settings, "second_hop", 0)
        return {
            t: Graph(year, year.subgraph(target, *hops))
            for t, year in enumerate(self.years)
            if target in year.years
        }

    def view(self, history, index):
        """The same, without the papers that the fast model happened to drop from a view."""
        graphs = {}
        for t, whole in self.intact(history.targets[index]).items():
            snapshot = history.snapshots[t]
            kept = set(snapshot.papers[snapshot.owners == index].tolist())
            assert kept <= set(whole.papers)
            graphs[t] = Graph(whole.year, kept, whole.papers)
        return graphs

    def assert_same_gradients(self, fast, literal):
        torch.testing.assert_close(fast, literal, rtol=1e-4, atol=1e-5)
        names, weights = zip(*self.network.named_parameters(), strict=True)
        gradients = (
            torch.autograd.grad(loss, weights, materialize_grads=True) for loss in (fast, literal)
        )
        ours, theirs = (dict(zip(names, values, strict=True)) for values in gradients)
        assert sum(bool(gradient.any()) for gradient in theirs.values()) > 0.8 * len(names)
        torch.testing.assert_close(ours, theirs, rtol=2e-3, atol=2e-5)
