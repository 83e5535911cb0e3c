from pathlib import Path

import numpy as np
import pytest
import torch

import citebench
from citebench import Context, Examples, ModelError
from citebench.kit.graph.export import hetero_data
from citebench.kit.neural import NeuralModel, NeuralSettings, Part, WholeGraphSettings
from citebench.registry import load
from citebench.tasks.citations.cold_start import ColdStart
from citebench.tasks.citations.impact import Impact
from citebench.tasks.citations.sequence import Sequence
from citebench.testing.corpora import tangled
from tests.kit.helpers import small_task

CPU = Context(device="cpu")


class Linear(NeuralModel):
    """The shortest model: a network, and its inputs for a cut."""

    Settings = WholeGraphSettings

    def make_network(self):
        return torch.nn.Linear(1 + self.text.width, 1)

    def make_inputs(self, cut):
        return np.column_stack([np.log1p(cut.citation_counts()), self.text.vectors(cut)])


def fitted(model_type, task, **settings):
    model = model_type(model_type.Settings(**{"max_steps": 4} | settings), CPU)
    model.fit(task.training())
    return model


def test_each_target_gets_its_own_row_of_the_networks_output():
    task = small_task()
    model = fitted(Linear, task)
    model.network.load_state_dict({"weight": torch.eye(1, 9), "bias": torch.zeros(1)})
    query = next(task.queries())
    reversed_query = citebench.Query(query.corpus, query.rows[::-1], query.horizon)
    expected = query.corpus.citation_counts()[query.rows[::-1]]
    assert model.predict(reversed_query)["prediction"].to_numpy() == pytest.approx(expected, 1e-5)


def test_the_default_loss_is_the_absolute_error_of_the_logs():
    corpus = tangled(0)
    model = Linear(context=CPU)
    model.network = torch.nn.Identity()
    examples = Examples(corpus, np.array([5, 1, 2]), 1, np.array([0, 9, 99]))
    part = Part(torch.arange(len(corpus)).float(), examples, np.array([0, 2]))
    assert model.loss(part).item() == pytest.approx((5 + np.log(100) - 2) / 2)


@pytest.mark.parametrize("task", [Impact, ColdStart])
def test_a_batch_is_built_from_its_own_cut_and_no_later_one(task):
    seen = set()

    class Watcher(Linear):
        def make_source(self, corpus):
            return corpus

        def make_parts(self, source, query, chosen, rng):
            seen.add((source.last_full_year, query.year))
            return [Part(torch.ones(len(source), 9), query, chosen)]

    fitted(Watcher, small_task(task), cuts=3, max_steps=3)
    assert len(seen) == 3
    assert [source for source, _ in seen] == [year for _, year in seen]


def test_a_sequence_takes_a_column_for_each_step():
    class Steps(Linear):
        def make_network(self):
            return torch.nn.Linear(9, 2)

    task = small_task(Sequence)
    assert set(task.ask(fitted(Steps, task).predict)["step"]) == {1, 2}


def test_an_output_of_the_wrong_shape_is_one_message():
    with pytest.raises(ModelError, match=r"returned \(\d+, 1\).*of the shape \(\d+, 2\)"):
        fitted(Linear, small_task(Sequence))


def test_a_model_without_text_settings_reads_no_text():
    class Plain(Linear):
        Settings = NeuralSettings

    model = fitted(Plain, small_task())
    assert model.network.in_features == 1
    assert "text" not in model.notes.details


def test_the_manuals_model_runs():
    manual = (Path(__file__).parents[2] / "docs" / "kit.md").read_text(encoding="utf-8")
    names = {"__name__": __name__}
    exec(manual.split("```python")[1].split("```")[0], names)
    task = small_task()
    answer = task.ask(fitted(names["Perceptron"], task).predict)
    assert set(answer["id"]) == set(task.truth()["id"])


def test_the_curves_are_in_the_notes():
    curves = fitted(Linear, small_task(test_year=2011, horizon=1)).notes.curves
    assert [step for step, _ in curves["train_loss"]] == [1, 2, 3, 4]


@pytest.mark.slow
def test_a_model_of_lazy_pyg_layers_passes_the_plugin_checks():
    from torch_geometric.nn import SAGEConv

    class Sage(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = SAGEConv(-1, 1)

        def forward(self, graph):
            return self.conv(graph["paper"].x, graph["cites"].edge_index)

    class Graph(Linear):
        def make_network(self):
            return Sage()

        def make_inputs(self, cut):
            return hetero_data(cut)

    verdicts = citebench.check_plugin(Graph, task="impact")
    assert {verdict for verdict, _ in verdicts.values()} == {"passed"}


@pytest.mark.slow
def test_the_base_classes_of_every_model_form_one_line():
    for spec in citebench.list().models:
        for ancestor in load(spec).__mro__:
            assert sum(issubclass(base, citebench.Model) for base in ancestor.__bases__) <= 1
