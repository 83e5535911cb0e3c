import pickle
from pathlib import Path

import pytest

import citebench
from citebench import Corpus
from citebench._support.processes import WorkerPool
from citebench.data.corpus import store
from citebench.data.datasets import mapped
from citebench.sweeps import job

SUITE = {"tasks": "impact", "data": ["a.corpus", "b.corpus"], "models": ["mean", "median"]}


@pytest.fixture
def sent(small, monkeypatch):
    """The sizes of the openers that a sweep sends. Its one worker is this process."""
    store.save(small, Path("a.corpus"))
    store.save(small.cut(2019), Path("b.corpus"))
    sizes = []

    def call(self, function, item):
        if isinstance(item, tuple):
            sizes.append(len(item[1]))
        return function(pickle.loads(pickle.dumps(item)))

    monkeypatch.setattr(WorkerPool, "call", call)
    monkeypatch.setattr(job, "_kept", {})
    monkeypatch.setattr(job.logging.getLogger("citebench"), "setLevel", lambda level: None)
    return sizes


def test_each_data_set_is_sent_and_hashed_once(sent, small, monkeypatch):
    hashed, fingerprint = [], Corpus.fingerprint
    monkeypatch.setattr(Corpus, "fingerprint", lambda own: hashed.append(own) or fingerprint(own))
    ran = citebench.sweep(SUITE).ran
    assert len(sent) == 2
    assert len(hashed) == 2
    sizes = sorted((result.data, result.data_facts["papers"]) for result in ran)
    assert sizes == [("a", len(small))] * 2 + [("b", len(small.cut(2019)))] * 2


def test_a_mapped_corpus_is_not_sent_to_a_local_worker(sent, monkeypatch):
    monkeypatch.setattr(mapped, "SMALLEST_BYTES", 0)
    assert len(citebench.sweep(SUITE).ran) == 4
    assert max(sent) < 1000


def test_a_mapped_corpus_that_changes_is_refused(sent, small, monkeypatch):
    monkeypatch.setattr(mapped, "SMALLEST_BYTES", 0)
    call = WorkerPool.call

    def change_and_call(self, function, item):
        store.save(small.cut(2018), Path("a.corpus"))
        return call(self, function, item)

    monkeypatch.setattr(WorkerPool, "call", change_and_call)
    failed = citebench.sweep({"tasks": "impact", "data": "a.corpus", "models": "mean"}).failed
    assert list(failed.values()) == ["The data set 'a' changed during the sweep."]


def test_a_worker_does_not_use_an_earlier_sweeps_data(sent, small):
    suite = {"tasks": "impact", "data": "a.corpus", "models": "mean"}
    citebench.sweep(suite)
    store.save(small.cut(2018), Path("a.corpus"))
    assert citebench.sweep(suite).ran[0].data_facts["papers"] == len(small.cut(2018))
