import json

import numpy as np
import polars as pl
import pytest
import torch
from safetensors.numpy import save_file

import citebench
from citebench.kit import devices
from citebench.kit.pretrained import load_checkpoint
from citebench.kit.text import create_encoder, load_encoder

pytestmark = pytest.mark.slow
TITLES = ["aa bb " * 70, None, *("cc dd ee " * count for count in range(40, 0, -3))]


@pytest.fixture
def corpus():
    ids = [f"{number:02}" for number in range(len(TITLES))]
    papers = pl.DataFrame({"id": ids, "year": 2000, "title": TITLES})
    citations = pl.DataFrame({"citing": ["01"], "cited": ["00"]})
    return citebench.build_corpus(papers, citations, last_full_year=2000)


def test_batches_give_what_each_text_gives_alone(corpus, tiny_bert):
    tokenizer, network = load_checkpoint(tiny_bert)
    vectors = create_encoder(tiny_bert, corpus).vectors(corpus)
    for title, vector in zip(TITLES, vectors, strict=True):
        expected = torch.zeros(len(vector))
        if title:
            tokens = tokenizer(title, truncation=True, max_length=128, return_tensors="pt")
            mean = network(**tokens).last_hidden_state[0].mean(0).detach()
            expected = mean / mean.norm()
        assert vector == pytest.approx(expected.numpy(), abs=1e-5)


def test_bfloat16_gives_close_vectors_and_caches_them_apart(corpus, tiny_bert):
    exact = create_encoder(tiny_bert, corpus).vectors(corpus)
    rounded = create_encoder(tiny_bert, corpus, precision="bfloat16").vectors(corpus)
    assert rounded.dtype == np.float32
    assert 1e-5 < np.abs(rounded - exact).max() < 2e-2
    assert np.array_equal(create_encoder(tiny_bert, corpus).vectors(corpus), exact)


@pytest.mark.parametrize(("has_it", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_a_saved_encoder_keeps_the_precision_of_its_first_machine(
    corpus, tiny_bert, tmp_path, monkeypatch, has_it, precision
):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: has_it)
    create_encoder(tiny_bert, corpus, precision="auto").save(tmp_path / "encoder")
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: not has_it)
    assert load_encoder(tmp_path / "encoder").precision == precision


def test_an_encoder_that_was_saved_without_a_precision_reads_in_float32(tmp_path, monkeypatch):
    header = np.frombuffer(json.dumps(["some/checkpoint", []]).encode(), np.uint8)
    save_file({"header": header}, tmp_path / "encoder")
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: True)
    assert load_encoder(tmp_path / "encoder").precision == "float32"
