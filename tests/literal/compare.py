"""Sets a fast model beside its literal version."""

from functools import cached_property

import numpy as np
import torch

from citebench import Context, Examples
from citebench.kit.graph.timeline import Timeline
from tests.literal.graphs import Graph, Year


class Pair:
    """A model with random weights, on the last year of a corpus, and that corpus in literal form."""

    def __init__(self, model_type, settings, corpus, text_width=6):
        rng = np.random.default_rng(0)
        text = rng.normal(size=(len(corpus), text_width)).astype(np.float32) / 3
        self.settings = model_type.Settings.parse(settings)
        self.examples = Examples(
            corpus, np.arange(len(corpus)), 1, rng.geometric(0.3, len(corpus)) - 1
        )
        self.source, self.model = (
            Timeline(corpus, text),
            model_type(self.settings, Context(device="cpu")),
        )
        torch.manual_seed(0)
        self.model.text_width = text_width
        self.model.network = self.network = self.model.make_network()
        self.model.study(self.source, [self.examples])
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
        """The same, without the papers that the fast model happened to drop from one of its graphs."""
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
