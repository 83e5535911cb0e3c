"""Cached text vectors for the papers of a cut."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from citebench.corpus import Corpus, Floats
from citebench.errors import CitebenchError
from citebench.files import atomic, cache_dir, digest
from citebench.progress import progress

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TFIDF = "tfidf"


def paper_texts(corpus: Corpus) -> pl.Series:
    """Each paper's title and abstract as one text, empty if it has neither."""
    return corpus.papers.select(pl.concat_str("title", "abstract", separator=". ", ignore_nulls=True)).to_series()


def principal_axes(vectors: Floats, count: int | None) -> Floats:
    """The `count` orthogonal directions that keep most of the vectors, as columns. None keeps every coordinate."""
    if count is None or count >= vectors.shape[1]:
        return np.eye(vectors.shape[1], dtype=np.float32)
    axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64)).eigenvectors
    return np.ascontiguousarray(axes[:, ::-1][:, :count], np.float32)


class TextEncoder(ABC):
    """Turns title and abstract into a vector of length 1, or 0 for a paper with no text."""

    name: str
    chunk_size: int

    @staticmethod
    def create(name: str, corpus: Corpus, device: str = "cpu") -> "TextEncoder":
        """`name` is `tfidf`, a transformers checkpoint, or `auto`.

        `auto` is MiniLM, except on a corpus that is simulated or has no text: there it has nothing to read.
        TF-IDF learns its words from `corpus`.
        """
        if name == "auto":
            name = MINILM if not corpus.simulated and (paper_texts(corpus) != "").any() else TFIDF
        return TfidfEncoder.fit(paper_texts(corpus)) if name == TFIDF else PretrainedEncoder(name, device)

    @staticmethod
    def load(path: Path, device: str = "cpu") -> "TextEncoder":
        """Open what `save` wrote."""
        arrays = load_file(path)
        name, words = json.loads(arrays.pop("header").tobytes())
        return TfidfEncoder(words, arrays["projection"]) if name == TFIDF else PretrainedEncoder(name, device)

    def save(self, path: Path) -> None:
        """Store the checkpoint's name, or all that TF-IDF learned."""
        words, arrays = self._learned()
        header = np.frombuffer(json.dumps([self.name, words]).encode(), np.uint8)
        with atomic(path) as scratch:
            save_file({"header": header, **arrays}, scratch)

    def vectors(self, corpus: Corpus) -> Floats:
        """One row for each paper of the corpus."""
        parts = []
        with progress("Encoding text", len(corpus)) as bar:
            for texts in self._chunks(corpus):
                path = cache_dir() / "vectors" / self._identity / f"{digest(texts)}.npy"
                if not path.is_file():
                    with atomic(path) as scratch, scratch.open("wb") as file:
                        np.save(file, self.encode(texts))
                parts.append(np.load(path))
                bar.advance(len(texts))
        return np.concatenate(parts)

    def _chunks(self, corpus: Corpus) -> Iterator[list[str]]:
        # A vector's last bits depend on its batch. No batch spans two years, so no later paper can move them.
        years = pl.DataFrame({"year": corpus.years, "text": paper_texts(corpus)})
        for cohort in years.partition_by("year", maintain_order=True):
            for chunk in cohort.iter_slices(self.chunk_size):
                yield chunk["text"].to_list()

    @abstractmethod
    def encode(self, texts: list[str]) -> Floats:
        """The vectors of some texts, without the cache."""

    @property
    @abstractmethod
    def _identity(self) -> str:
        """Differs between any two encoders whose vectors differ."""

    def _learned(self) -> tuple[list[str], dict[str, Any]]:
        return [], {}


class TfidfEncoder(TextEncoder):
    """TF-IDF, reduced by a truncated SVD. It needs no download."""

    name = TFIDF
    chunk_size = 50_000
    WIDTH = 64
    _SAMPLE = 30_000

    def __init__(self, words: list[str], projection: Floats) -> None:
        self._words, self._projection = words, np.ascontiguousarray(projection, np.float32)

    @classmethod
    def fit(cls, texts: pl.Series) -> "TfidfEncoder":
        """Learn the words and their main directions from an evenly spaced sample."""
        sample = texts.gather_every(len(texts) // cls._SAMPLE + 1)
        if not sample.str.contains(r"[\p{L}\d]{2}").any():
            return cls([], np.zeros((0, cls.WIDTH)))
        tfidf = TfidfVectorizer(max_features=20_000, sublinear_tf=True)
        matrix = tfidf.fit_transform(sample)
        directions = randomized_svd(matrix, min(cls.WIDTH, *matrix.shape), random_state=0)[2]
        projection = np.pad(directions.T * tfidf.idf_[:, None], [(0, 0), (0, cls.WIDTH - len(directions))])
        return cls(tfidf.get_feature_names_out().tolist(), projection)

    def encode(self, texts: list[str]) -> Floats:
        if not self._words:
            return np.zeros((len(texts), self.WIDTH), np.float32)
        # The projection already holds each word's inverse document frequency.
        counter = TfidfVectorizer(vocabulary=self._words, use_idf=False, sublinear_tf=True, dtype=np.float32)
        vectors: Floats = normalize(counter.fit_transform(texts) @ self._projection)
        return vectors

    @cached_property
    def _identity(self) -> str:
        return digest([self._words, hashlib.sha256(self._projection.tobytes()).hexdigest()])

    def _learned(self) -> tuple[list[str], dict[str, Any]]:
        return self._words, {"projection": self._projection}


class PretrainedEncoder(TextEncoder):
    """A frozen transformers checkpoint: the mean of its last layer over the first 128 tokens."""

    chunk_size = 512
    MAX_TOKENS = 128
    _BATCH = 16

    def __init__(self, checkpoint: str, device: str) -> None:
        self.name, self._device = checkpoint, device

    @cached_property
    def _identity(self) -> str:
        # A local checkpoint can be trained further under the same name.
        local = sorted(Path(self.name).iterdir()) if Path(self.name).is_dir() else []
        return digest([self.name, self.MAX_TOKENS, [(path.name, path.stat().st_mtime_ns) for path in local]])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import transformers  # takes seconds, and cached vectors do without it

        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
            network = transformers.AutoModel.from_pretrained(self.name)
        except (OSError, ValueError) as error:
            raise CitebenchError(
                f"Could not load the text encoder {self.name!r}: {str(error).splitlines()[0]} "
                "Check the name and the network, or use --set text=tfidf, which needs no download."
            ) from error
        return tokenizer, network.to(self._device).eval()

    def encode(self, texts: list[str]) -> Floats:
        import torch

        tokenizer, network = self._loaded
        tokens = tokenizer(texts, truncation=True, max_length=self.MAX_TOKENS)["input_ids"]
        by_length = sorted((row for row, text in enumerate(texts) if text), key=lambda row: len(tokens[row]))
        vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
        for start in range(0, len(by_length), self._BATCH):
            rows = by_length[start : start + self._BATCH]
            batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                summed = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
            vectors[rows] = normalize(summed.float().cpu().numpy())
        return vectors
