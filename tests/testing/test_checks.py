import inspect
from pathlib import Path

import numpy as np
import pytest

import citebench
from citebench.tasks.citations.plan import Plan

EVERY_YEAR = citebench.simulate(150, years=13, last_year=2012)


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


class Remembers(citebench.Model):
    """Keeps each paper's recent citations from the newest cut that training shows."""

    def fit(self, training):
        newest = training.examples(training.last_year, 1)
        counts = newest.corpus.citation_counts(first=newest.year - 3)
        self.memory = dict(zip(newest.corpus.papers["id"], counts, strict=True))

    def predict(self, query):
        return query.answer([self.memory.get(paper, 0) for paper in query.ids])


def failed(model, **options):
    verdicts = citebench.check_plugin(model, **options)
    return [name for name, (verdict, _) in verdicts.items() if verdict == "failed"]


@pytest.mark.parametrize(
    ("model", "checks"),
    [
        (Sound, []),
        (Remembers, []),
        (Incomplete, ["complete"]),
        (NotFinite, ["complete"]),
        (Unseeded, ["repeatable"]),
        (ByPosition, ["order"]),
        (Peeks, ["future", "labels_of_test", "labels_of_valid"]),
        (NeedsTitles, ["optional_columns"]),
        (Forgets, ["save_and_load"]),
    ],
)
def test_each_fault_fails_its_checks(model, checks):
    assert failed(model) == [f"impact-{check}" for check in checks]


def test_a_validation_split_that_shows_the_later_cuts_is_caught(monkeypatch):
    def held_out(task, known):
        return Plan(2, 2007, [2007], [2007], scores_held_out=True)

    monkeypatch.setattr("citebench.tasks.citations.impact.Impact.validation_plan", held_out)
    monkeypatch.setattr("citebench.testing.corpora.tangled", lambda papers: EVERY_YEAR)
    assert failed(Remembers) == []
    monkeypatch.setattr(Plan, "last_training_year", 2008)
    assert failed(Remembers) == ["impact-labels_of_valid"]


@pytest.mark.parametrize(
    ("task", "model"),
    [("sequence", "mean"), ("cold-start", "mean"), ("source-tracing", "mentions")],
)
def test_the_labels_of_every_task_are_really_changed(task, model):
    verdicts = citebench.check_plugin(model, task=task)
    assert verdicts[f"{task}-labels_of_test"][0] == "passed"
    assert verdicts[f"{task}-labels_of_valid"][0] == "passed"


@pytest.mark.parametrize(("model", "code"), [(Sound, 0), (ByPosition, 1)])
def test_the_commands_exit_code(add_model, cli, model, code):
    add_model(model)
    assert cli("plugin check probe").code == code
