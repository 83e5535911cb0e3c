import polars as pl
import pytest
from polars.testing import assert_frame_equal

import citebench
from citebench import CitebenchError
from citebench.data.corpus import store
from citebench.data.corpus.corpus import SCHEMAS
from citebench.testing.corpora import tangled
from tests.data.sources import opened


@pytest.fixture
def stored(tmp_path):
    store.save(tangled(0), tmp_path / "stored.corpus")
    return tmp_path / "stored.corpus"


def assert_same(found, expected):
    for name, value in vars(expected).items():
        if isinstance(value, pl.DataFrame):
            assert_frame_equal(getattr(found, name), value)
        else:
            assert getattr(found, name) == value, name


def test_it_returns_the_same_corpus(stored):
    assert_same(store.load(stored), tangled(0))


@pytest.mark.parametrize("table", ["papers", "citations"])
def test_a_corpus_stored_before_a_column_was_added_opens(stored, table, monkeypatch):
    before = store.load(stored).fingerprint()
    monkeypatch.setitem(SCHEMAS[table], "tags", pl.List(pl.String))
    corpus = store.load(stored)
    assert getattr(corpus, table)["tags"].list.len().unique().to_list() == [0]
    assert corpus.fingerprint() == before


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-30], lambda whole: whole[:500] + b"xx" + whole[502:], lambda _: b""],
    ids=["cut", "changed", "empty"],
)
def test_a_damaged_file_is_named(stored, damage):
    stored.write_bytes(damage(stored.read_bytes()))
    with pytest.raises(CitebenchError, match=r"stored\.corpus is damaged"):
        store.load(stored)


def test_the_import_of_the_first_release_opens_whole_and_equals_a_fresh_one(mirror):
    corpus = opened(mirror / "release-0.1/works.corpus")
    citebench.import_data("mine", "csv", mirror / "release-0.1/works.csv")
    assert_same(corpus, opened())
    assert corpus.fingerprint() == "cfedda739a24531b"
    assert corpus.last_full_year == 2019
    assert corpus.extras.columns == ["department"]
