import json
import zipfile
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import citebench
from citebench.data.corpus import Dropped, store
from tests.corpora import counts_only


def as_first_release_stored(corpus):
    store.save(corpus, Path("new.corpus"))
    with zipfile.ZipFile("new.corpus") as new, zipfile.ZipFile("old.corpus", "w") as old:
        facts = json.loads(new.read("facts.json"))
        del facts["checked"]
        for name in new.namelist():
            old.writestr(name, json.dumps(facts) if name == "facts.json" else new.read(name))
    return "old.corpus"


def swapped(corpus):
    return replace(
        corpus, citations=corpus.citations.rename({"citing": "cited", "cited": "citing"})
    )


def unmatched(corpus):
    return replace(corpus, citations=corpus.citations[:2], dropped=Dropped(unknown_id=900))


def ended_early(corpus):
    citations = corpus.citations.filter(pl.col("year") <= 2017)
    return replace(corpus, citations=citations, last_full_year=2019)


@pytest.mark.parametrize(
    ("misread", "doubt"),
    [
        (swapped, "look swapped"),
        (unmatched, "only 2 of its 902"),
        (ended_early, "2019, looks unfin"),
    ],
)
def test_a_misread_corpus_opens_whole_with_a_warning(small, caplog, misread, doubt):
    corpus = misread(small)
    opened = citebench.open_dataset(as_first_release_stored(corpus))
    assert opened.corpus.fingerprint() == corpus.fingerprint()
    assert doubt in caplog.text


@pytest.mark.parametrize("form", [lambda corpus: corpus, counts_only], ids=["graph", "counts"])
def test_a_sound_one_gets_none(small, caplog, form):
    citebench.open_dataset(as_first_release_stored(replace(form(small), last_full_year=2019)))
    assert caplog.text == ""


def test_one_that_the_user_trusted_gets_none(small, caplog):
    store.save(swapped(small), Path("trusted.corpus"))
    citebench.open_dataset("trusted.corpus")
    assert caplog.text == ""
