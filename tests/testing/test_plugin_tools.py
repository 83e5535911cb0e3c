"""`plugin new`, `plugin check`, models in a file, and the export of graphs."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import citebench
from citebench.kit.graph.export import hetero_data
from citebench.testing.scenarios import tables, tangled


class Sound(citebench.Model):
    factor = 1

    def fit(self, training):
        self.factor = 2

    def predict(self, query):
        return query.answer(self.factor * query.corpus.citation_counts()[query.rows])


class Incomplete(Sound):
    def predict(self, query):
        return super().predict(query)[1:]


class NotFinite(Sound):
    def predict(self, query):
        return query.answer(np.nan)


class Unseeded(Sound):
    def fit(self, training):
        self.factor = np.random.default_rng().random()


class ByPosition(Sound):
    def predict(self, query):
        return query.answer(np.arange(len(query)) * 1e-9)


class Peeks(Sound):
    def predict(self, query):
        task = next(
            found
            for frame in inspect.stack(0)
            if isinstance(found := frame.frame.f_locals.get("problem"), citebench.Task)
        )
        return query.answer(task.corpus.citation_counts()[query.rows])


class NeedsTitles(Sound):
    def predict(self, query):
        return query.answer([len(title) for title in query.corpus.papers["title"][query.rows]])


class Forgets(Sound):
    def save(self, path):
        Path(path).touch()

    @classmethod
    def load(cls, path):
        return cls()


@pytest.mark.parametrize(
    ("model", "check"),
    [
        (Sound, None),
        (Incomplete, "complete"),
        (NotFinite, "complete"),
        (Unseeded, "repeatable"),
        (ByPosition, "order"),
        (Peeks, "future"),
        (NeedsTitles, "optional_columns"),
        (Forgets, "save_and_load"),
    ],
)
def test_each_fault_fails_its_check(add_model, cli, model, check):
    add_model(model)
    done = cli("plugin check probe")
    failed = [line.split()[1] for line in done.out.splitlines() if line.startswith("failed")]
    assert (done.code, failed) == ((1, [f"impact-{check}:"]) if check else (0, []))


@pytest.mark.parametrize("task", [spec.name for spec in citebench.list().tasks])
def test_a_new_plugins_model_runs_from_its_file_and_passes(cli, task):
    assert cli(f"plugin new my-try --task {task}").code == 0
    model = "my-try/citebench_my_try/model.py:MyTryModel"
    assert citebench.run(task, model).model == "model.MyTryModel"
    assert cli(f"plugin check {model} --task {task}").code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plugin new ../up", "no name for a model"),
        ("plugin new trees", "named 'trees' already"),
        ("plugin new baselines", "installed already"),
        ("plugin new taken", "exists already"),
        ("plugin check treez", "Did you mean 'trees'"),
        ("plugin check trees --set round=3", "Did you mean 'rounds'"),
        ("run --task impact --model absent.py:X", "no file absent.py"),
        ("run --task impact --model m.py", "as in m.py:MyModel"),
        ("run --task impact --model m.py:Y", "has no attribute 'Y'"),
        ("run --task impact --model m.py:X", "must subclass citebench.Model"),
    ],
)
def test_mistakes(cli, line, message):
    Path("taken").mkdir()
    Path("m.py").write_text("X = 1")
    done = cli(line)
    assert (done.code, message in done.err) == (2, True)


def test_hetero_data_holds_the_cut():
    cut = tangled(0).cut(2009)
    graph, ids = hetero_data(cut), cut.papers["id"].to_list()
    assert graph.validate()
    pairs = {(ids[citing], ids[cited]) for citing, cited in graph["cites"].edge_index.T.tolist()}
    assert pairs == set(tables(cut)[1].rows())
    assert graph["cited_by"].edge_index.equal(graph["cites"].edge_index.flip(0))
    assert graph["writes"].num_edges == cut.papers["authors"].list.len().sum()
    assert graph["venue"].num_nodes == cut.papers["venue"].drop_nulls().n_unique()
    assert graph["paper"].x[:, 1].expm1().tolist() == pytest.approx(cut.citation_counts(), abs=1e-3)
