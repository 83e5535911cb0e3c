from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.kit.text import MINILM, create_encoder, load_encoder
from citebench.testing.scenarios import with_another_future

TITLES = [
    "Volume rendering of medical scans",
    "Rendering volumes from CT scans",
    "Supersymmetric gauge theory",
    None,
]


@pytest.fixture
def corpus():
    papers = pl.DataFrame({"id": list("abcd"), "year": [2000, 2000, 2000, 2001], "title": TITLES})
    return citebench.build_corpus(
        papers, pl.DataFrame({"citing": ["d"], "cited": ["a"]}), last_full_year=2002
    )


@pytest.mark.parametrize("name", ["tfidf", "auto"])
def test_like_texts_get_like_vectors_which_are_cached(corpus, name, tmp_path, monkeypatch):
    encoder = create_encoder(name, corpus)
    vectors = encoder.vectors(corpus)
    assert encoder.name == (MINILM if name == "auto" else name)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.2 + vectors[0] @ vectors[2]
    encoder.save(tmp_path / "encoder")
    monkeypatch.setattr(type(encoder), "encode", None)
    assert np.array_equal(load_encoder(tmp_path / "encoder").vectors(corpus), vectors)


def test_later_papers_do_not_move_a_pretrained_vector(corpus, tmp_path, monkeypatch):
    encoder = create_encoder(MINILM, corpus)
    before = encoder.vectors(corpus.cut(2000))
    monkeypatch.setenv("CITEBENCH_CACHE", str(tmp_path / "another"))
    assert np.array_equal(encoder.vectors(with_another_future(corpus, 2000))[:3], before)


def test_a_simulated_corpus_needs_no_download(corpus):
    assert create_encoder("auto", replace(corpus, simulated=True)).name == "tfidf"


def test_a_checkpoint_that_cannot_be_had_is_an_error_not_another_encoder(corpus, tmp_path):
    with pytest.raises(CitebenchError, match=r"could not be had.*text=tfidf"):
        create_encoder(str(tmp_path), corpus).vectors(corpus)
