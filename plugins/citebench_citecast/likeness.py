"""What a new paper's words, references, authors and venue promise, going by the papers just before it."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from sklearn.feature_extraction.text import HashingVectorizer

from citebench import Corpus, Floats
from citebench.kit.text import paper_texts
from citebench_citecast.field import Standing

_YEARS = 10
_MOST_PAPERS = 200_000
_AUTHOR_WEIGHT = 0.7


def word_counts(corpus: Corpus) -> sparse.csr_matrix:
    """1 + ln(count) of each paper's words. They are hashed, so a cut's are the first rows of a later one's."""
    counts = HashingVectorizer(
        n_features=2**16, alternate_sign=False, norm=None, dtype=np.float32
    ).transform(paper_texts(corpus))
    counts.data = 1 + np.log(counts.data)
    return counts


def promise(
    standing: Standing,
    words: sparse.csr_matrix,
    cites: sparse.csr_array,
    authors: sparse.csr_array,
    venues: sparse.csr_array,
) -> Floats:
    """A ridge regression of the standing of earlier papers, applied to this year's. All others get 0."""
    age, promised = standing.field.age, np.zeros(len(standing.evidence))
    earlier, new = (
        np.flatnonzero((age >= 1) & (age < _YEARS))[-_MOST_PAPERS:],
        np.flatnonzero(age == 0),
    )
    weights = standing.evidence[earlier] * 0.75 ** age[earlier]
    if not (len(new) and weights.any()):
        return promised
    rows = np.r_[earlier, new]
    rarity = 1 + np.log(
        (1 + len(earlier)) / (1 + np.bincount(words[earlier].indices, minlength=words.shape[1]))
    )
    parts = [
        _unit(words[rows] @ sparse.diags_array(rarity)),
        _unit(cites[rows]),
        _AUTHOR_WEIGHT * _unit(authors[rows]),
        venues[rows],
    ]
    design, values = sparse.hstack(parts, format="csr"), standing.ratio(0.7)[earlier]
    roots = np.sqrt(weights)
    coefficients = lsqr(
        sparse.diags_array(roots) @ design[: len(earlier)],
        roots * (values - np.average(values, weights=weights)),
        damp=1.0,
        iter_lim=25,
    )[0]
    fitted = design @ coefficients
    promised[new] = (
        fitted[len(earlier) :] - fitted[: len(earlier)][age[earlier] == age[earlier[-1]]].mean()
    )
    return promised


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(np.asarray(rows.multiply(rows).sum(axis=1)).ravel())
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ rows)
