"""A logistic regression on the words of short texts, whose score other models take as a feature."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from citebench.data.corpus import Floats, Ints

FOLDS = 5
_BUCKETS = 2**18
_WORDS_AND_PAIRS = (1, 2)
_FEWEST_TEXTS = 3


def bags(texts: pl.Series) -> sparse.csr_matrix:
    """The hashed words and pairs of words of the `texts`, at length 1. Shape: (texts, buckets)."""
    if texts.is_empty():
        return sparse.csr_matrix((0, _BUCKETS))
    hasher = HashingVectorizer(
        n_features=_BUCKETS,
        ngram_range=_WORDS_AND_PAIRS,
        binary=True,
        alternate_sign=False,
        dtype=np.float32,
    )
    return hasher.transform(texts.fill_null("").to_list())


@dataclass(frozen=True)
class WordScorer:
    """A linear score of texts.

    Attributes
    ----------
    weights
        One for each column of `bags`. Shape: (buckets,).
    """

    weights: Floats

    @classmethod
    def fit(
        cls,
        words: sparse.csr_matrix,
        labels: NDArray[np.bool_],
        papers: Ints,
        strength: float = 1.0,
    ) -> tuple[Self, Floats]:
        """Fit a regression for each of `FOLDS` folds of the papers, and average them.

        Parameters
        ----------
        words
            The `bags` of the texts. Words of fewer than three texts are left out.
        labels, papers
            Each text's class, and the number of its paper. Shape: (texts,).
        strength
            The inverse of the L2 penalty.

        Returns
        -------
        The scorer, and each text's score from the regression that did not see its paper.
        """
        used = np.flatnonzero(np.bincount(words.indices, minlength=_BUCKETS) >= _FEWEST_TEXTS)
        common_words = words[:, used]
        weights = np.zeros((FOLDS, _BUCKETS), np.float32)
        out_of_fold = np.zeros(len(labels))
        regression = LogisticRegression(C=strength, solver="liblinear", dual=True, random_state=0)
        for fold in range(FOLDS):
            held_out = papers % FOLDS == fold
            seen = labels[~held_out]
            if len(used) and seen.any() and not seen.all():
                weights[fold, used] = regression.fit(common_words[~held_out], seen).coef_[0]
            out_of_fold[held_out] = words[held_out] @ weights[fold]
        return cls(weights.mean(axis=0)), out_of_fold

    def score(self, words: sparse.csr_matrix) -> Floats:
        """A score for each row of `words`, which are `bags`. Shape: (texts,)."""
        return words @ self.weights
