"""Text vectors that need no download."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from citebench._support.files import digest
from citebench.data.corpus import Floats
from citebench.kit.text.encoder import TFIDF, TextEncoder


class TfidfEncoder(TextEncoder):
    """TF-IDF of some `words`, reduced by a `projection` of the shape (words, `WIDTH`)."""

    name = TFIDF
    chunk_size = 50_000
    WIDTH = 64
    _SAMPLE = 30_000
    _MOST_WORDS = 20_000

    def __init__(self, words: list[str], projection: Floats) -> None:
        self._words = words
        self._projection = np.ascontiguousarray(projection, np.float32)

    @classmethod
    def fit(cls, texts: pl.Series) -> "TfidfEncoder":
        """Learn the words and their main directions from an evenly spaced sample of `texts`."""
        sample = texts.gather_every(len(texts) // cls._SAMPLE + 1)
        if not sample.str.contains(r"[\p{L}\d]{2}").any():
            return cls([], np.zeros((0, cls.WIDTH)))
        tfidf = TfidfVectorizer(max_features=cls._MOST_WORDS, sublinear_tf=True)
        matrix = tfidf.fit_transform(sample)
        directions = randomized_svd(matrix, min(cls.WIDTH, *matrix.shape), random_state=0)[2]
        weighted = directions.T * tfidf.idf_[:, None]
        projection = np.pad(weighted, [(0, 0), (0, cls.WIDTH - len(directions))])
        return cls(tfidf.get_feature_names_out().tolist(), projection)

    def encode(self, texts: list[str]) -> Floats:
        """The vectors of some `texts`, without the cache. Shape: (texts, `WIDTH`)."""
        if not self._words:
            return np.zeros((len(texts), self.WIDTH), np.float32)
        # The projection already holds each word's inverse document frequency.
        counter = TfidfVectorizer(
            vocabulary=self._words, use_idf=False, sublinear_tf=True, dtype=np.float32
        )
        vectors: Floats = normalize(counter.fit_transform(texts) @ self._projection)
        return vectors

    @cached_property
    def _identity(self) -> str:
        return digest([self._words, hashlib.sha256(self._projection.tobytes()).hexdigest()])

    def _learned(self) -> tuple[list[str], dict[str, Any]]:
        return self._words, {"projection": self._projection}
