"""Text vectors, and the opening of a corpus that holds much text."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch

import citebench
from citebench.data.corpus import store
from citebench.kit.devices import has_bfloat16
from citebench.kit.text import MINILM, create_encoder, paper_texts

TEXTS = 128


@pytest.mark.downloads
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("part", ["abstracts", "titles"])
def test_encoding(measure, real_data, part, precision):
    if precision == "bfloat16" and not has_bfloat16(torch.device("cpu")):
        pytest.skip("this CPU has no bfloat16")
    corpus = citebench.open_dataset("vispub").corpus
    texts = paper_texts(corpus) if part == "abstracts" else corpus.papers["title"]
    encoder = create_encoder(MINILM, corpus, precision=precision)
    vectors = measure(lambda: encoder.encode(texts[-TEXTS:].to_list()), f"MiniLM, {part}")
    assert len(vectors) == TEXTS


@pytest.mark.parametrize("papers", [30_000, 300_000])
def test_a_run_that_reads_no_text(measure, papers):
    """The whole command, with 1 kB of text for each paper. The larger corpus is mapped."""
    corpus = citebench.simulate(papers, seed=1)
    letters = np.random.default_rng(0).integers(ord("a"), ord("z"), (papers, 1000), np.uint8)
    abstracts = pl.Series(letters.view("S1000").ravel()).cast(pl.String)
    with_text = replace(corpus, papers=corpus.papers.with_columns(abstract=abstracts))
    store.save(with_text, Path("mine.corpus"))
    command = [sys.executable, "-m", "citebench", "run", "--task=impact", "--model=persistence"]
    command.append("--data=mine.corpus")
    measure(lambda: subprocess.run(command, check=True, capture_output=True), "unread text")
