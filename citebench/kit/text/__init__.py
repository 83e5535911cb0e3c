"""Cached text vectors for a cut's papers. An encoder's libraries are imported when it is used."""

import json
from pathlib import Path

from safetensors.numpy import load_file

from citebench.data.corpus import Corpus
from citebench.kit.text.encoder import TFIDF, TextEncoder, paper_texts, principal_axes

__all__ = [
    "MINILM",
    "TFIDF",
    "TextEncoder",
    "create_encoder",
    "load_encoder",
    "paper_texts",
    "principal_axes",
]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def create_encoder(
    name: str, corpus: Corpus, device: str = "cpu", precision: str = "float32"
) -> TextEncoder:
    """The encoder of this `name`: `tfidf`, a checkpoint of transformers, or `auto`.

    `tfidf` learns its words from the `corpus`, and a checkpoint runs on the `device` at the
    `precision`. `auto` is MiniLM, but `tfidf` on a corpus that is simulated or has no text, which
    leaves nothing to read.
    """
    if name == "auto":
        name = MINILM if not corpus.simulated and (paper_texts(corpus) != "").any() else TFIDF
    if name != TFIDF:
        return _pretrained(name, device, precision)
    from citebench.kit.text.tfidf import TfidfEncoder

    return TfidfEncoder.fit(paper_texts(corpus))


def load_encoder(path: Path, device: str = "cpu") -> TextEncoder:
    """The encoder that `TextEncoder.save` wrote at `path`, at its precision, on `device`."""
    arrays = load_file(path)
    name, words, *precision = json.loads(arrays["header"].tobytes())
    if name != TFIDF:
        # Release 0.1.0 stored no precision, and read all text in float32.
        return _pretrained(name, device, precision[0] if precision else "float32")
    from citebench.kit.text.tfidf import TfidfEncoder

    return TfidfEncoder(words, arrays["projection"])


def _pretrained(checkpoint: str, device: str, precision: str) -> TextEncoder:
    from citebench.kit.text.pretrained import PretrainedEncoder

    return PretrainedEncoder(checkpoint, device, precision)
