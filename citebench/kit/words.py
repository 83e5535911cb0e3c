"""A logistic regression on the words of short texts, whose score other models take as a feature."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from citebench.data.corpus import Floats, Ints

FOLDS = 5
_BUCKETS = 2**18


def bags(texts: pl.Series) -> sparse.csr_matrix:
    """Each text's words and pairs of words, hashed, at length 1."""
    hasher = HashingVectorizer(
        n_features=_BUCKETS, ngram_range=(1, 2), binary=True, alternate_sign=False, dtype=np.float32
    )
    return (
        hasher.transform(texts.fill_null("").to_list())
        if len(texts)
        else sparse.csr_matrix((0, _BUCKETS))
    )


@dataclass(frozen=True)
class WordScorer:
    weights: Floats

    @classmethod
    def fit(
        cls,
        words: sparse.csr_matrix,
        labels: NDArray[np.bool_],
        papers: Ints,
        strength: float = 1.0,
    ) -> tuple["WordScorer", Floats]:
        """The scorer, and a score for each text from a scorer that did not see its paper."""
        used = np.flatnonzero(np.bincount(words.indices, minlength=_BUCKETS) >= 3)
        common, weights, unseen = (
            words[:, used],
            np.zeros((FOLDS, _BUCKETS), np.float32),
            np.zeros(len(labels)),
        )
        for fold, row in enumerate(weights):
            held = papers % FOLDS == fold
            if len(used) and 0 < labels[~held].sum() < (~held).sum():
                regression = LogisticRegression(
                    C=strength, solver="liblinear", dual=True, random_state=0
                )
                row[used] = regression.fit(common[~held], labels[~held]).coef_[0]
            unseen[held] = words[held] @ row
        return cls(weights.mean(axis=0)), unseen

    def score(self, words: sparse.csr_matrix) -> Floats:
        return words @ self.weights
