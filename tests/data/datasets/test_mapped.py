from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench import Corpus
from citebench.data.corpus import store
from citebench.data.datasets import mapped

STORED = Path("mine.corpus")


@pytest.fixture(autouse=True)
def stored(small, monkeypatch):
    monkeypatch.setattr(mapped, "SMALLEST_BYTES", 0)
    store.save(small, STORED)


def copies(tmp_path):
    return list(tmp_path.rglob("*.arrow"))


def test_the_copy_holds_the_corpus_and_its_fingerprint(small, monkeypatch):
    fingerprint = small.fingerprint()
    citebench.open_dataset(STORED)
    monkeypatch.setattr(Corpus, "fingerprint", None)
    dataset = citebench.open_dataset(STORED)
    assert dataset.fingerprint == fingerprint
    assert_frame_equal(dataset.corpus.papers, small.papers)
    assert_frame_equal(dataset.corpus.citations, small.citations)
    assert dataset.corpus.last_full_year == small.last_full_year


def test_another_last_full_year_keeps_the_fingerprint(small, monkeypatch):
    fingerprint = replace(small, last_full_year=2018).fingerprint()
    citebench.open_dataset(STORED)
    monkeypatch.setattr(Corpus, "fingerprint", None)
    assert citebench.open_dataset(STORED, 2018).fingerprint == fingerprint


def test_a_changed_corpus_gets_a_new_copy_in_place_of_the_old(small, tmp_path):
    citebench.open_dataset(STORED)
    changed = replace(small, papers=small.papers.with_columns(title=pl.lit("another title")))
    store.save(changed, STORED)
    assert citebench.open_dataset(STORED).fingerprint == changed.fingerprint()
    assert len(copies(tmp_path)) == 1


def test_the_copy_of_another_corpus_stays(small, tmp_path):
    store.save(small, Path("other.corpus"))
    citebench.open_dataset(STORED)
    citebench.open_dataset("other.corpus")
    assert len(copies(tmp_path)) == 2


def test_a_cut_does_not_inherit_the_fingerprint(small):
    dataset = citebench.open_dataset(STORED)
    assert dataset.fingerprint == small.fingerprint()
    cut = replace(dataset, corpus=dataset.corpus.cut(2015))
    assert cut.fingerprint == small.cut(2015).fingerprint()


@pytest.mark.parametrize("kept", [0, 5000])
def test_a_copy_that_was_cut_short_is_made_again(small, tmp_path, kept):
    citebench.open_dataset(STORED)
    (copy,) = copies(tmp_path)
    whole = copy.read_bytes()
    copy.write_bytes(whole[:kept])
    assert_frame_equal(citebench.open_dataset(STORED).corpus.papers, small.papers)
    assert copy.stat().st_size == len(whole)


def test_a_cache_that_cannot_be_written_is_done_without(small, monkeypatch):
    monkeypatch.setenv("CITEBENCH_CACHE", str(STORED.absolute()))
    assert citebench.open_dataset(STORED).fingerprint == small.fingerprint()
